# Turns X11's keysym headers into KEYSYM(name, value) lines.
$1 == "#define" && $2 ~ /^(XF86)?XK_/ && $3 ~ /^0x/ {
	sub(/XK_/, "", $2)
	print "KEYSYM(\"" $2 "\", " $3 ")"
}
