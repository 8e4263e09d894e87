#!/bin/sh
# Runs the server, with the arguments that the Redis image takes, or any other command as given.
set -eu

case ${1-} in
  -* | *.conf) set -- venn-server "$@" ;;
esac

case $(id -u):${1##*/} in
  0:venn-server | 0:redis-server)
    # A bind mount arrives with the host's owner. Take the folder and the data in it, and leave the
    # host's other files alone. On a read-only mount this fails, and the server can still load.
    find /data -maxdepth 2 ! -user redis \
      \( -path /data -o -name '*.rdb' -o -name '*.aof' -o -path '/data/appendonlydir*' \) \
      -exec chown --no-dereference redis:redis {} + || true
    set -- setpriv --reuid redis --regid redis --clear-groups --no-new-privs "$@"
    ;;
esac

exec "$@"
