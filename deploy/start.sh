# The image's entry point.
set -eu

# numba reads kernels only from a folder that it can write to, and /dev/shm is one even in a read-only container.
mkdir -p "$NUMBA_CACHE_DIR"
cp -R /opt/eroc/kernels/. "$NUMBA_CACHE_DIR"
if [ "${2:-}" = serve ]; then
    # The copies are of no use on a processor unlike the builder's.
    python /opt/eroc/warm_up.py /opt/eroc/with-curves
fi
exec "$@"
