#!/bin/sh
# Runs the server, with the arguments that the Redis image takes, or any other command as given.
set -eu

case ${1-} in
  -* | *.conf) set -- venn-server "$@" ;;
esac

# Data is for its owner alone, unless the container was given a mask of its own. A saved file keeps
# the mode of the one that it replaces, so those that are there already are closed too.
if [ "$(umask)" = 0022 ]; then
  umask 0077
  case ${1##*/} in
    venn-server | redis-server | valkey-server)
      find /data -maxdepth 2 -type f -perm /o=rwx \( -name '*.rdb' -o -name '*.aof' \) \
        -exec chmod o= {} + || true
      ;;
  esac
fi

case $(id -u):${1##*/} in
  0:venn-server | 0:redis-server | 0:valkey-server)
    # A bind mount arrives with the host's owner. Take the folder and the data in it, and leave the
    # host's other files alone. On a read-only mount this fails, and the server can still load.
    find /data -maxdepth 2 ! -user redis \
      \( -path /data -o -name '*.rdb' -o -name '*.aof' -o -path '/data/appendonlydir*' \) \
      -exec chown --no-dereference redis:redis {} + || true
    set -- setpriv --reuid redis --regid redis --clear-groups --no-new-privs "$@"
    ;;
esac

exec "$@"
