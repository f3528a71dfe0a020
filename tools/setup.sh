# shellcheck shell=bash
# What the tools share: the packages that Culprit needs, and building it. Sourced, not run.

source_dir=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)

# Debian and Ubuntu names. "a|b" takes the first that the distribution has.
# shellcheck disable=SC2034 # The scripts that source this file choose among the lists.
{
	build_packages=(
		gcc libc6-dev meson ninja-build 'pkgconf|pkg-config' glslang-tools
		libvulkan-dev 'vulkan-utility-libraries-dev|vulkan-validationlayers-dev'
		libinih-dev libstb-dev libjansson-dev libdw-dev libcapstone-dev zlib1g-dev fonts-roboto-unhinted
		libxcb1-dev libxcb-xinput-dev libwayland-dev libxkbcommon-dev x11proto-dev libiberty-dev
	)
	test_packages=(
		libcmocka-dev g++ mesa-vulkan-drivers vulkan-validationlayers vulkan-tools
		xvfb xauth xdotool sway wtype grim wayland-protocols jq locales binutils mesa-utils chromium mangohud
		dpkg-dev xz-utils bash-completion zsh fish mandoc
	)
	[[ $(uname -m) != x86_64 ]] || test_packages+=(libc6-dev-i386)
	stress_packages=(clang 'libclang-rt-dev|libclang-rt-14-dev' strace iproute2 libcap2-bin)
	lint_packages=('clang-format-14|clang-format' 'clang-tidy-14|clang-tidy' cppcheck shellcheck)
}

say() {
	printf '%s: %s\n' "${0##*/}" "$*" >&2
}

die() {
	say "$@"
	exit 1
}

is_installed() {
	local name
	for name in ${1//|/ }; do
		dpkg-query --show --showformat='${db:Status-Status}\n' "$name" 2>/dev/null | grep -x installed >/dev/null && return
	done
	return 1
}

first_available() {
	local name
	for name in ${1//|/ }; do
		LC_ALL=C apt-cache policy "$name" | grep 'Candidate: [0-9]' >/dev/null && break
	done
	echo "$name"
}

install_packages() {
	local package missing=() names=() apt=(env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=120)

	if ! command -v apt-get >/dev/null; then
		say "this is not Debian or Ubuntu, so nothing is installed. Culprit needs your equivalents of: ${*//|/ or }"
		return
	fi
	for package; do
		is_installed "$package" || missing+=("$package")
	done
	((${#missing[@]})) || return 0

	say "missing packages: ${missing[*]//|/ or }"
	if ((EUID != 0)); then
		command -v sudo >/dev/null || die "there is no sudo here: install them as root, then run this again"
		apt=(sudo "${apt[@]}")
	fi
	# One broken third-party source fails the update, while the distribution's own lists are fine.
	"${apt[@]}" update >&2 || say "apt-get update failed; trying the lists at hand"
	for package in "${missing[@]}"; do
		names+=("$(first_available "$package")")
	done
	say "installing ${names[*]}"
	"${apt[@]}" install --yes --no-install-recommends "${names[@]}" >/dev/null ||
		die "they could not be installed: install them by hand, then run this again"
}

# configure BUILD_DIR [MESON_OPTION...]
configure() {
	local output
	[[ -f $1/build.ninja ]] && return
	output=$(meson setup "${@:2}" "$1" "$source_dir" 2>&1) || die "meson could not configure the build:"$'\n'"$output"
}

# build BUILD_DIR [TARGET...]: prints the compiler's output only if it fails.
build() {
	local output
	say "building in $1"
	output=$(ninja -C "$@" 2>&1) && return
	grep -v '^\[[0-9]*/[0-9]*\]' <<<"$output" >&2
	return 1
}

# build_release BUILD_DIR [MESON_OPTION...]: builds only what is installed. The build is configured afresh each time,
# since the packages for the 32-bit layer may have been installed meanwhile.
build_release() {
	local output options=(-Dtests=disabled -Dlayer32=auto '-Dc_link_args=-Wl,-z,relro,-z,now' "${@:2}")
	[[ ! -f $1/build.ninja ]] || options+=(--reconfigure)
	output=$(meson setup "${options[@]}" "$1" "$source_dir" 2>&1) || die "meson could not configure the build:"$'\n'"$output"
	build "$1"
}
