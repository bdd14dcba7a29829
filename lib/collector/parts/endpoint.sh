# ---- The API endpoint, which only the copy for a join names

API_HOST='' API_PORT=''

# Link-local and cloud metadata addresses.
is_off_limits() {
  case ${1#::ffff:} in 169.254.* | 100.100.100.200 | fe[89ab]?:* | fd00:ec2::254) ;; *) return 1 ;; esac
}

# Each opens a connection, sends no credentials, and prints what came of it.
dial_curl() {
  case $1 in *:*) url="https://[$1]:$2/" ;; *) url="https://$1:$2/" ;; esac
  curl -q -gsSv --noproxy '*' -m 4 -o /dev/null "$url"
}
dial_bash() { bash -c 'exec 3<>"/dev/tcp/$1/$2"' bash "$1" "$2" && echo Connected to it; }
dial_nc() { nc -zv -w 4 "$1" "$2" && echo Connected to it; }

# The tools, and their versions, word it differently. What is not understood here stays unknown.
outcome() {
  case $(within 5 "dial_$1" "$2" "$3") in
    *'Connected to '* | *'Established connection'*) echo "Connection to $2 $3 port [tcp/*] succeeded!" ;;
    *'Connection refused'*) echo "connect to $2 port $3 failed: Connection refused" ;;
    *'No route to host'* | *' is unreachable'*) echo "connect to $2 port $3 failed: No route to host" ;;
    *'timed out'* | *'Timeout was reached'* | *TIMEOUT* | *"$ENDED late"*) echo "connect to $2 port $3 failed: timed out" ;;
    *) echo 'plumbline: no result' ;;
  esac
}

api_endpoint() {
  [ -n "$API_HOST" ] || return 0
  printf 'plumbline$ %s\n' "connect $API_HOST $API_PORT"
  address=$API_HOST
  # A name is resolved first, so that its address can be refused.
  case $API_HOST in
    *:*) ;;
    *[!0-9.]*)
      has getent || { echo 'plumbline: not installed' && return; }
      answer=$(attempt getent ahosts "$API_HOST")
      case $answer in *"$ENDED late"*) echo 'plumbline: timed out' && return ;; esac
      address=$(echo "$answer" | awk '/^[0-9a-f.:]+ / { print $1; exit }')
      ;;
  esac
  if [ -z "$address" ]; then
    echo "connect to $API_HOST port $API_PORT failed: Host is unreachable, as its name does not resolve"
  elif is_off_limits "$address"; then
    echo 'plumbline: not tried'
  else
    for tool in curl bash nc; do
      if has $tool; then outcome $tool "$address" "$API_PORT" && return; fi
    done
    echo 'plumbline: not installed'
  fi
}
