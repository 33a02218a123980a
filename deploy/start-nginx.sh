# Starts nginx with a new key to the websocket, so that a restart shuts out anyone whose password has been removed.
set -eu

key=$(od -An -v -N32 -tx1 /dev/urandom | tr -d ' \n')
(umask 077 && echo "default $key;" > /tmp/socket-key)
exec "$@" -g 'daemon off;'
