#!/usr/bin/env bash
# usage: reuse.sh COMPILER ARGUMENT...
# Compiles, unless the object is one of Tenon's that $TENON_BUILD already has.
if [[ " $* " =~ \ -o\ (subprojects/[^/]+/([^ ]+\.o))\ -c\  && -f $TENON_BUILD/${BASH_REMATCH[2]} ]]; then
  exec cp "$TENON_BUILD/${BASH_REMATCH[2]}" "${BASH_REMATCH[1]}"
fi
exec "$@"
