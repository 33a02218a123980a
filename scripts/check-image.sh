#!/usr/bin/env bash
# Build the image and check it on a read-only file system, with no Docker engine and no image registry.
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

# Lays out the image as `docker run --read-only` would, with the model in $1, if any, mounted for EROC_MODEL.
enter_image() {
    ip link set lo up
    mkdir -p "$root/model" "$root/dev" "$root/proc"
    mount --bind "$root" "$root"
    mount -o remount,bind,ro "$root"
    mount -t proc proc "$root/proc"
    mount -t tmpfs -o mode=755 tmpfs "$root/dev"
    for device in null urandom; do
        touch "$root/dev/$device"
        mount --bind "/dev/$device" "$root/dev/$device"
    done
    mkdir "$root/dev/shm"
    mount -t tmpfs -o size=64m,noexec tmpfs "$root/dev/shm"
    mapfile -t environment < <(jq -r '.Env[]' <<<"$config")
    mapfile -t command < <(jq -r '.Entrypoint[], .Cmd[]' <<<"$config")
    mapfile -t health < <(jq -r '.Healthcheck.Test[1:][]' <<<"$config")
    if [ -n "$1" ]; then
        mount --bind -o ro "$1" "$root/model"
        environment+=(EROC_MODEL=/model)
    fi
}

inside() { chroot --userspec="$user" "$root" /usr/bin/env -i "${environment[@]}" "$@"; }

check_serves() {
    user=$1
    enter_image "$2"
    SECONDS=0
    inside "${command[@]}" &
    until inside "${health[@]}" 2>"$work/health.log"; do
        kill -0 $! && ((SECONDS < 180)) || { cat "$work/health.log" >&2 && return 1; }
        sleep 1
    done
    echo "Healthy after $SECONDS s as $user"
    inside python - <scripts/use_image.py
    # Any difference is a kernel that the build left for start-up or for a visitor to compile.
    diff --recursive "$root/opt/eroc/kernels" "$root/dev/shm/eroc-kernels"
    echo "Compiled nothing: the image holds $(find "$root/opt/eroc/kernels" -name '*.nbc' | wc -l) kernels"
}

check_refuses() {
    local status=0
    user=$1
    enter_image "$work/empty"
    inside timeout 120 "${command[@]}" 2>"$work/refusal.log" || status=$?
    [ "$status" = 2 ]
    grep "/model cannot be used" "$work/refusal.log"
}

# A private network shows that the server needs no other; its mounts and processes end with the check.
isolated() { unshare --net --pid --fork --kill-child --mount-proc bash -euo pipefail -c '"$@"' -- "$@"; }

export -f enter_image inside check_serves check_refuses
trap 'buildah rm --all >/dev/null; buildah rmi --prune >/dev/null' EXIT
buildah inspect --type image eroc-base &>/dev/null || make_base
build_image
root=$(buildah mount "$(buildah from --pull-never localhost/eroc)")
config=$(buildah inspect --type image eroc | jq .Docker.config)
export root config
mkdir -p "$work/empty"
isolated check_serves "$(jq -r .User <<<"$config")" ""
isolated check_serves 12345:12345 tests/frozen/format-1-curve
isolated check_refuses 12345:12345
