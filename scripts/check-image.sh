#!/usr/bin/env bash
# Build the image and check that it serves, with no Docker engine and no image registry.
# Run as root on Debian, with buildah, debootstrap, iproute2, jq and pip for Python 3.11.
# Usage: scripts/check-image.sh WORK_FOLDER   (the base and wheels in it are reused)
set -euo pipefail

mkdir -p "${1:?Name a work folder outside the checkout}"
work=$(realpath "$1")
cd "$(dirname "$0")/.."
export work BUILDAH_ISOLATION=chroot

buildah() { command buildah --root "$work/storage" --runroot "$work/run" --storage-driver vfs "$@"; }

make_base() {
    [ -x "$work/rootfs/usr/bin/python3" ] ||
        debootstrap --variant=minbase --include=python3,python3-venv,ca-certificates bookworm "$work/rootfs"
    local container
    container=$(buildah from scratch)
    buildah add --quiet "$container" "$work/rootfs" /
    buildah config --env PATH=/usr/local/bin:/usr/bin:/bin "$container"
    buildah commit --quiet --rm --format docker "$container" eroc-base
}

build_image() {
    python3 -m pip download --quiet --only-binary :all: --python-version 3.11 --dest "$work/wheels" \
        --requirement requirements.txt hatchling
    buildah build --pull-never --format docker --tag eroc --volume "$work/wheels:/wheels:ro" \
        --build-arg BASE=localhost/eroc-base --build-arg PIP_NO_INDEX=1 --build-arg PIP_FIND_LINKS=/wheels .
}

# Starts the image's own command with the given `buildah run` options and waits for its own health check.
check_serves() {
    local container command health
    ip link set lo up
    container=$(buildah from --pull-never localhost/eroc)
    mapfile -t command < <(buildah inspect --type image eroc | jq -r '.Docker.config.Cmd[]')
    mapfile -t health < <(buildah inspect --type image eroc | jq -r '.Docker.config.Healthcheck.Test[1:][]')
    buildah run "$@" "$container" -- "${command[@]}" &
    for _ in $(seq 60); do
        sleep 2
        kill -0 $! || break
        if buildah run "$@" "$container" -- "${health[@]}" 2>"$work/health.log"; then
            buildah run "$@" "$container" -- sh -ec \
                'eroc predict /opt/eroc/lib/python3*/site-packages/eroc/_app/artifacts/demo_cohort.csv >/dev/null'
            echo "Serves and predicts: ${*:-default user}"
            return
        fi
    done
    cat "$work/health.log" >&2
    echo "The image did not become healthy." >&2
    return 1
}

# A private network shows that the server needs no other; its processes end with the check.
isolated() { unshare --net --pid --fork --kill-child --mount-proc bash -euo pipefail -c '"$@"' -- "$@"; }

export -f buildah check_serves
trap 'buildah rm --all >/dev/null; buildah rmi --prune >/dev/null' EXIT
buildah inspect --type image eroc-base &>/dev/null || make_base
build_image
isolated check_serves
mkdir -p "$work/empty"
# An unknown user with nowhere to write stands in for a read-only file system.
isolated check_serves --user 12345:12345 --volume "$work/empty:/tmp:ro" --volume "$work/empty:/var/tmp:ro"
