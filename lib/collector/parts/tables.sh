# ---- Tables that have an entry for every peer

# fold_table route|neighbour|fdb: more than 100 entries of one sort become one line, and a few of them stay as examples.
# The line holds sums over the entries, from which Plumbline reads back those that differ from what it expects.
# No number here exceeds 53 bits, and none is printed in more than 24, so every awk gives the same line.
fold_table() {
  awk -v table="$1" -v most=100 -v examples=16 '
    function after(word,   n) { for (n = 2; n < NF; n++) if ($n == word) return $(n + 1); return "" }
    function ipNumber(ip,   b) { split(ip, b, "."); return ((b[1] * 256 + b[2]) * 256 + b[3]) * 256 + b[4] }
    function macNumber(mac,   b) {
      split(mac, b, ":")
      return ((((BYTE[b[1]] * 256 + BYTE[b[2]]) * 256 + BYTE[b[3]]) * 256 + BYTE[b[4]]) * 256 + BYTE[b[5]]) * 256 + BYTE[b[6]]
    }
    function hex(value, half, digits) { return sprintf(digits digits, int(value / half) % half, value % half) }
    function add(sort, ip, other,   w, x, y, z, a, b, n, cell) {
      w = int(ip / T16); x = ip % T16; y = int(other / T24); z = other % T24
      a = (w * 40503011 + x * 25165843 + y * 50331653 + z * 12582917 + 1) % 67108859
      b = (w * 31415971 + x * 27182839 + y * 16180339 + z * 57721567 + 2) % 67108837
      for (n = 0; n < 2; n++) { a = (a + b * b) % 67108859; b = (b + a * a) % 67108837 }
      b %= T24
      sums[sort] = (sums[sort] + a % T24 * T24 + b) % T48
      for (n = 0; n < 96; n += 24) {
        cell = sort * 96 + n + a % 24; a = int(a / 24)
        ips[cell] += ip; others[cell] = (others[cell] + other) % T48; checks[cell] += b
      }
    }
    function digest(sort,   cell, text) {
      text = " digest " hex(sums[sort], T24, "%06x")
      for (cell = sort * 96; cell < sort * 96 + 96; cell++)
        text = text " " hex(ips[cell], T16, "%04x") hex(others[cell], T24, "%06x") sprintf("%06x", checks[cell] % T24)
      return text
    }
    BEGIN { T16 = 65536; T24 = T16 * 256; T48 = T24 * T24; for (n = 0; n < 256; n++) BYTE[sprintf("%02x", n)] = n }
    { lines[NR] = $0; key = $1; device = after("dev"); bits = "" }
    key == "default" { gateways[after("via")] = 1 }
    key !~ /^[0-9a-f]*[.:][0-9a-f.:\/]*$/ || device == "" { next }
    {
      value = after(table == "route" ? "via" : table == "fdb" ? "dst" : "lladdr")
      family = (table == "fdb" ? value : key) ~ /:/ ? 6 : 4
      if (table == "route") {
        if (value !~ (family == 4 ? "^[0-9.]+$" : ":")) next
        bits = " bits " (split(key, range, "/") > 1 ? range[2] : family == 4 ? 32 : 128); key = range[1]
        # Cilium routes every block by an address of this host, which would make each host differ in every entry.
        if (value == after("src")) value = "0.0.0.0"
      }
      title = "dev " device " family " family bits
      if (!(title in sortOf)) {
        titles[sortOf[title] = ++sorts] = title
        summed[sorts] = family == 4 && (table == "route" || device ~ /^(flannel\.[0-9]+|vxlan\.calico)$/)
      }
      sizes[sort = sortAt[NR] = sortOf[title]]++
      keys[NR] = key; values[NR] = value; last[sort, key] = NR
      if (table == "route") mtus[NR] = after("mtu")
      else if (table == "neighbour" && summed[sort] && value != "") holders[value]++
    }
    END {
      for (n = 1; n <= NR; n++) {
        sort = sortAt[n]
        if (!sort || sizes[sort] <= most) { print lines[n]; continue }
        key = keys[n]; value = values[n]
        if (last[sort, key] != n) continue
        isTelling = !seen[sort, mtus[n]]++ || value in gateways || value in holders && holders[value] > 1
        if (isTelling && shown[sort]++ < examples) print lines[n]
        counts[sort]++
        if (!summed[sort]) continue
        if (table == "fdb") add(sort, ipNumber(value), macNumber(key))
        else add(sort, ipNumber(key), table == "route" ? ipNumber(value) : macNumber(value))
      }
      for (sort = 1; sort <= sorts; sort++)
        if (counts[sort]) print "folded " table " " titles[sort] " count " counts[sort] (summed[sort] ? digest(sort) : "")
    }'
}
folded_routes() { fold_table route; }
folded_neighbours() { fold_table neighbour; }
folded_tunnel_entries() { grep ' dst ' | fold_table fdb; }
