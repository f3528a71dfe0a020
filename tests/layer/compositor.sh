# shellcheck shell=bash disable=SC2034,SC2154 # It is sourced after harness.sh, and shares its variables.
# Starts a headless sway, which the programs started afterwards use.

readonly NOBODY=65534

start_compositor() {
	local as_user=()

	env "${stack[@]}" "XDG_DATA_DIRS=$scratch/share" vulkaninfo --summary 2>/dev/null | grep VK_KHR_wayland_surface >/dev/null ||
		skip "this driver has no Wayland surfaces"
	mkdir -m 700 sway
	printf '%s\n' 'xwayland disable' 'swaybg_command -' 'default_floating_border none' 'focus_follows_mouse no' \
		'output * mode 1280x720' \
		'for_window [title="Test game"] floating enable, move position 0 0' \
		'for_window [title="Side"] floating enable, move position 700 0' >sway/config
	# sway refuses to run as root.
	if ((EUID == 0)); then
		chmod o+x .
		chown -R $NOBODY sway
		as_user=(setpriv "--reuid=$NOBODY" "--regid=$NOBODY" --clear-groups)
	fi
	HOME=$scratch/sway XDG_RUNTIME_DIR=$scratch/sway WLR_BACKENDS=headless WLR_RENDERER=pixman WLR_LIBINPUT_NO_DEVICES=1 \
		"${as_user[@]}" sway --unsupported-gpu --config sway/config >sway.log 2>&1 &
	wait_for "sway" find_sockets
	SWAYSOCK=$(echo "$scratch"/sway/sway-ipc.*)
	export SWAYSOCK WAYLAND_DISPLAY=$scratch/sway/wayland-1
	wait_for "sway's answer" swaymsg nop
	headless=yes
}

find_sockets() {
	cat sway.log
	ls sway/wayland-1 sway/sway-ipc.*
}
