# shellcheck shell=bash
# Drives a headless Chromium through its DevTools pipe, so that clicks and keys are real ones. Sourced after common.sh.

browser=$(command -v "${CHROMIUM:-chromium}") || {
	echo "Chromium is not installed"
	[[ -n ${CI:-} ]] && exit 1
	exit 77
}

# devtools METHOD [PARAMETERS]: prints the reply. What the page reports meanwhile goes to browser_log.
devtools() {
	local message
	printf '{"id":1,%s"method":"%s","params":%s}\0' "${browser_session:+\"sessionId\":$browser_session,}" "$1" "${2:-"{}"}" >&"$to_browser"
	while IFS= read -r -d '' -t 60 -u "$from_browser" message; do
		[[ $message == '{"id":1,'* ]] && echo "$message" && return
		echo "$message" >>"$browser_log"
	done
	fail "no reply to $1: $(tail -n 5 "$browser_folder/stderr")" >&2
}

# One jq process decodes all replies, because starting jq takes longer than most queries of the page.
start_decoder() {
	mkfifo "$1/replies" "$1/values"
	jq -jc --unbuffered '(.result.result // {} | if has("value") then .value else .description end), "\u0000"' \
		<"$1/replies" >"$1/values" {to_browser}>&- {from_browser}<&- &
	exec {to_decoder}>"$1/replies" {from_decoder}<"$1/values"
}

# browser_start FOLDER
browser_start() {
	local flags=(--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking
		--disable-component-update --disable-sync --disable-dev-shm-usage --host-resolver-rules='MAP * ~NOTFOUND'
		--remote-debugging-pipe '--window-size=1280,900') target
	# The browser's built-in pages would take longer to load than the page under test.
	flags+=(--no-startup-window '--disable-features=WebUIOmniboxPopup,WebUIOmniboxAimPopup')
	((EUID != 0)) || flags+=(--no-sandbox)
	browser_folder=$1
	browser_log=$1/log
	mkdir -p "$1"
	mkfifo "$1/in" "$1/out"
	HOME=$1 "$browser" "${flags[@]}" --user-data-dir="$1/profile" 3<"$1/in" 4>"$1/out" &>"$1/stderr" &
	browser_pid=$!
	exec {to_browser}>"$1/in" {from_browser}<"$1/out"
	start_decoder "$1"
	target=$(devtools Target.createTarget '{"url":"about:blank"}' | jq .result.targetId)
	browser_session=$(devtools Target.attachToTarget "{\"targetId\":$target,\"flatten\":true}" | jq .result.sessionId)
	devtools Runtime.enable >/dev/null
	devtools Log.enable >/dev/null
}

# The browser and the decoder end when their pipes are closed.
browser_stop() {
	exec {to_browser}>&- {from_browser}<&- {to_decoder}>&- {from_decoder}<&-
	wait "$browser_pid" || true
}

# evaluate JAVASCRIPT: prints the value.
evaluate() {
	local code=${1//\\/\\\\} value
	code=${code//\"/\\\"}
	devtools Runtime.evaluate "{\"expression\":\"${code//[$'\t\n']/ }\",\"returnByValue\":true,\"awaitPromise\":true}" \
		>&"$to_decoder"
	IFS= read -r -d '' -t 60 -u "$from_decoder" value || fail "no value from $1" >&2
	printf '%s\n' "$value"
}

page_holds() {
	local value
	value=$(evaluate "$1")
	[[ $value == true ]] || fail "$value from $1"
}

# shows SELECTOR TEXT
shows() {
	evaluate "document.querySelector('$1').innerText" >shown
	has shown "$2"
}

# Returns once the plots are drawn.
open_page() {
	: >"$browser_log"
	devtools Page.navigate "$(jq -cn --arg path "$(realpath "$1")" '{url: ("file://" + ($path | @uri | gsub("%2F"; "/")))}')" >/dev/null
	page_holds 'new Promise(done => {
		const check = () => document.readyState === "complete" ? requestAnimationFrame(() => setTimeout(done, 0, true)) : setTimeout(check, 10);
		check();
	})'
}

# Fails if the page threw an exception, had a resource refused, or broke its security policy.
page_is_quiet() {
	! grep -E 'Runtime.exceptionThrown|"level":"error"' "$browser_log" || fail "the page complained"
}

# mouse Pressed|Moved|Released SELECTOR [SHARE_OF_WIDTH]
mouse() {
	devtools Input.dispatchMouseEvent "$(evaluate "{
		const element = document.querySelector('$2');
		element.scrollIntoView({ block: 'center' });
		const box = element.getBoundingClientRect();
		({ type: 'mouse$1', button: 'left', clickCount: 1, x: box.x + box.width * ${3:-0.5}, y: box.y + box.height / 2 })
	}")" >/dev/null
}

click() {
	mouse Pressed "$1"
	mouse Released "$1"
}

press() {
	local key
	for key; do
		devtools Input.dispatchKeyEvent "{\"type\":\"keyDown\",\"key\":\"$key\"}" >/dev/null
		devtools Input.dispatchKeyEvent "{\"type\":\"keyUp\",\"key\":\"$key\"}" >/dev/null
	done
}
