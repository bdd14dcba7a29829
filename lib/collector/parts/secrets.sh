# ---- Keeping secrets on the host

mask() {
  secret='(pass(word|wd|phrase)?|secret|token|credentials?|key-data|datastore[-_]endpoint|auth|identity'
  secret="$secret|(api|access|private|certificate|encryption|auth|secret|etcd)[-_]?key([-_]?id)?|psk|pwd|accountkey|signature)"
  is="$secret(\\\\?[\"']?[[:blank:]]*[=:][[:blank:]]*)"
  # A bootstrap token keeps its public id: "@@" shields it from the later rules, as it does a switch.
  sed -E "
    s/-----BEGIN [A-Z ]*PRIVATE KEY.*-----END [A-Z ]*PRIVATE KEY-----/MASKED/
    /-----BEGIN [A-Z ]*PRIVATE KEY/,/-----END|^plumbline/ { /^plumbline/! s/[^[:blank:]]*( PRIVATE KEY.*)?\$/MASKED/; }
    /^-----BEGIN CERTIFICATE-----\$/,/^(-----END|plumbline)/ { /^[A-Za-z0-9+\/=]+\$/ b
    }
    s/(^|[[:blank:]])[A-Za-z0-9+\/]{64,}={0,2}\$/\1MASKED/
    s/(^|[^[:alnum:]])([a-z0-9]{6})\.[a-z0-9]{14,18}(\$|[^[:alnum:].-]|\.\$|\. )/\1\2.MASKED\3/g
    s/K10[0-9a-f]{8,}::[^[:blank:]\"']+|eyJ[[:alnum:]_-]{8,}\.[[:alnum:]_.-]{8,}/MASKED/g
    s/(gh[pousr]_|github_pat_|glpat-|xox[abprs]-)[[:alnum:]_-]{16,}|A[KS]IA[A-Z0-9]{16}/MASKED/g
    s#://[^[:blank:]/]+@|://[^[:blank:]/:@]+:[0-9]*[^[:blank:]0-9/][^[:blank:]]*@#://MASKED@#g
    s/:[^[:blank:]:]+(@(tcp|unix)\()/:MASKED\1/g
    s#(_proxy[\"']?[[:blank:]]?[=:][[:blank:]]?[\"']?(https?://)?)[^[:blank:]]+@#\1MASKED@#Ig
    s/(Bearer|Authorization: [a-z]+) [[:alnum:]._~+\/=-]{8,}/\1 MASKED/Ig
    s/EnvVar\{.*,Resources:/MASKED,Resources:/
    s/EnvVar\{.*/MASKED/
    s/([=:[:blank:]][[:blank:]\"']*[a-z0-9]{6}\.MASKED|[=:][[:blank:]]*(true|false)(\$|[[:blank:],]))/@@&/g
    s/($is\\\\?\")([^\"\\\\]|\\\\[^\"]|\\\\\"[^[:blank:],}])*/\1MASKED/Ig
    s/($is')[^']*/\1MASKED/Ig
    s/($is)[^[:blank:]\"'\\\\][^[:blank:]\"']*/\1MASKED/Ig
    s/(--[a-z0-9-]*${secret}[\"']?[[:blank:]]+[\"']?)[^[:blank:]\"'-][^[:blank:]\"']*/\1MASKED/Ig
    /k3s|rke2/ s/( [\"']?-t[\"']?[=[:blank:]]+[\"']?)[^[:blank:]\"']+/\1MASKED/g
    s/@@([=:[:blank:]])/\1/g"
}

uncommented() { sed -E '/^[[:blank:]]*[#;]/d; s/[[:blank:]]+#[^"]*$//'; }
server_line() { grep -E '^ *server: *[^ ]+ *$'; }
balancer() { uncommented | grep -E '^\s*(global|defaults|frontend|backend|listen|bind|server|default_backend|mode|stream|upstream|proxy_pass|\})(\s|$)'; }
runtime() {
  uncommented | awk -v listed="^[ \t]*($RUNTIME_KEYS) *=" '
    inList || $0 ~ listed { print; inList = (inList || /\[/) && !/\]/; next }
    /^[ \t]*\[+[a-z].*\]$/'
}

# Env files and systemd units. A line ends at the first variable that is not listed.
variables() {
  uncommented | awk -v listed="^($VARIABLES)\$" '
    sub(/\\$/, "") { held = held $0; next }
    { $0 = held $0; held = ""; gsub(/[ \t]+/, " "); sub(/^ ?(export )?/, "") }
    /^(\[[A-Za-z]+\]$|ExecStart=|EnvironmentFile=)/ { print; next }
    /^[A-Z][a-z][A-Za-z]*=/ && !/^Environment=/ || !/^[A-Za-z_][A-Za-z0-9_]*=[^=]/ { next }
    {
      isUnit = sub(/^Environment=/, ""); kept = isUnit ? "Environment=" : ""
      while (match($0, /(^| )["\047]?[A-Za-z_][A-Za-z0-9_]*=/)) {
        name = substr($0, RSTART, RLENGTH - 1); quote = name; gsub(/[ "\047]/, "", name); gsub(/[^"\047]/, "", quote)
        kept = kept substr($0, 1, RSTART + RLENGTH - 1); $0 = substr($0, RSTART + RLENGTH)
        if (name !~ listed || name ~ /KEY$|PASS|SECRET|TOKEN$|_USER$/) $0 = "MASKED" quote
        if (!isUnit) break
      }
      print kept $0
    }'
}

rancher() {
  uncommented | awk -v listed="^\"?($RANCHER_KEYS)[+]?\"?:" '
    /^[^ \t-]/ { keep = $0 ~ listed; if (!keep && sub(/:.*/, ": MASKED")) print }
    keep'
}

cloud() { uncommented | grep -iE "^\s*(\[[a-z]+\]\s*\$|($CLOUD_KEYS)\s*=)"; }

# Pod manifests and other YAML: no "value" unless its name is listed, and no copy of the last applied object.
manifest() {
  uncommented | awk -v listed="name: \"?($VARIABLES)\"?\$" '
    { match($0, /^[ -]*/); depth = RLENGTH }
    hiding && (depth > hidden || !NF) { next }
    { hiding = 0 }
    previous ~ /^ *- "?--[a-z-]*(token|password|secret|-key)"?$/ && $2 !~ /^"?[-\/]/ { sub(/- .*/, "- MASKED") }
    /^[ -]*(value|staticPodURLHeader|[^ ]*last-applied-configuration):/ && (/^ *-/ || previous !~ listed || previous ~ /KEY|PASS|SECRET|TOKEN|USER/) {
      sub(/:.*/, ": MASKED"); hiding = 1; hidden = depth
    }
    /"value":/ { gsub(/"value": *"([^"\\]|\\.)*"/, "\"value\": \"MASKED\"") }
    /[{,] *value:/ { gsub(/value: *("([^"\\]|\\.)*"|\047[^\047]*\047|[^}]*)/, "value: MASKED") }
    { print; previous = $0 }'
}
