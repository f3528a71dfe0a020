# shellcheck shell=bash
# The test bed's Debian 13 tree: making it, and running commands in it. Sourced by tools/testbed, after tools/suite.sh.
# shellcheck disable=SC2154 # source_dir and build_dir come from tools/suite.sh.

readonly DEFAULT_TREE=/var/tmp/culprit-testbed
tree=$(realpath -ms "${TESTBED_DIR:-$DEFAULT_TREE}")
readonly TREE_RELEASE=trixie
# Marks a folder as a finished tree.
readonly TREE_STAMP=.culprit-testbed
# The user's id is one that no person on the host is likely to have, since /tmp is shared.
readonly PLAYER=player PLAYER_ID=50000
# The exit status where the tree cannot be made.
skip_status=0

skip_testbed() {
	echo "skipped: the test bed cannot run here: $*"
	exit "$skip_status"
}

debian_mirror() {
	# shellcheck disable=SC2016 # apt expands it.
	apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' 2>/dev/null | sed -n 1p
}

# Runs as the first process of the new namespaces. Everything that the command starts ends with it.
# become_tree USER online|offline COMMAND...
become_tree() {
	local folder others user=$1 network=$2 here=$PWD

	set -e
	umask 022
	mount --bind "$tree" "$tree"
	mount -t proc proc "$tree/proc"
	for folder in /sys /dev /tmp; do
		mount --rbind "$folder" "$tree$folder"
	done
	mount -t tmpfs tmpfs "$tree/dev/shm"
	# An X server in here cannot tell which display numbers the host uses, and would replace the host's socket.
	[[ -d $tree/tmp/.X11-unix ]] || mkdir -m 1777 "$tree/tmp/.X11-unix"
	mount -t tmpfs tmpfs "$tree/tmp/.X11-unix"
	IFS=: read -ra others <<<"${TESTBED_BIND:-}"
	for folder in "$source_dir" "$build_dir" "${others[@]}"; do
		[[ -d $folder ]] || continue
		folder=$(realpath "$folder")
		mkdir -p "$tree$folder"
		mount --bind "$folder" "$tree$folder"
	done
	# Unlike chroot, pivot_root lets programs in the tree make user namespaces, as Steam's container does.
	cd "$tree"
	pivot_root . .
	umount --lazy .
	hash -r
	cd "$here" 2>/dev/null || cd /
	[[ $network == online ]] || ip link set lo up
	HOME=$(getent passwd "$user" | cut -d : -f 6) USER=$user LOGNAME=$user \
		setpriv --reuid "$user" --regid "$user" --init-groups -- "${@:3}"
}

# in_tree USER online|offline COMMAND...: runs the command in the tree, with nothing of the caller's environment but
# TERM, proxies and TEST_*.
in_tree() {
	local name kept=() namespaces=(--mount --pid --ipc)

	[[ $2 == online ]] || namespaces+=(--net)
	for name in $(compgen -e); do
		[[ ! $name =~ ^(TERM|TEST_.*|TESTBED_BIND|https?_proxy)$ ]] || kept+=("$name=${!name}")
	done
	env -i "${kept[@]}" LC_ALL=C.UTF-8 PATH=/usr/local/bin:/usr/bin:/usr/games:/usr/sbin:/bin:/sbin \
		unshare "${namespaces[@]}" --fork --kill-child \
		bash -c "$(declare -p tree source_dir build_dir && declare -f become_tree); become_tree \"\$@\"; exit" testbed "$@"
}

bootstrap_tree() {
	local mirror log=$tree/$TREE_STAMP.log

	[[ -e $log || -z $(ls -A "$tree") ]] || die "$tree holds something else: name another folder in TESTBED_DIR"
	command -v apt-get >/dev/null || skip_testbed "it needs Debian or Ubuntu"
	(install_packages debootstrap debian-archive-keyring) || skip_testbed "debootstrap could not be installed"
	mirror=${TESTBED_MIRROR:-$(debian_mirror)}
	[[ -n $mirror ]] || { apt-get -qq update >&2 || true; mirror=$(debian_mirror); }
	[[ -n $mirror ]] || skip_testbed "apt has no Debian mirror; name one in TESTBED_MIRROR"

	say "making a Debian 13 tree in $tree"
	# debootstrap cannot go on from an attempt that was cut short.
	find "$tree" -xdev -mindepth 1 -delete
	unshare --mount debootstrap --variant=minbase "$TREE_RELEASE" "$tree" "$mirror" >"$log" 2>&1 ||
		skip_testbed "debootstrap failed: $(tail -n 1 "$log")"
	configure_tree
}

configure_tree() {
	echo 'force-unsafe-io' >"$tree/etc/dpkg/dpkg.cfg.d/testbed"
	printf 'path-exclude=/usr/share/%s/*\n' doc locale >>"$tree/etc/dpkg/dpkg.cfg.d/testbed"
	# Installing a package must start no service.
	printf '#!/bin/sh\nexit 101\n' >"$tree/usr/sbin/policy-rc.d"
	chmod +x "$tree/usr/sbin/policy-rc.d"
	echo "127.0.0.1 localhost $HOSTNAME" >"$tree/etc/hosts"
	# The source may be mounted below /root.
	chmod 755 "$tree/root"
	in_tree root online useradd --create-home --uid $PLAYER_ID $PLAYER
	touch "$tree/$TREE_STAMP"
}

# install_in_tree PACKAGE...
install_in_tree() {
	local package missing=() installed
	local apt=(in_tree root online env DEBIAN_FRONTEND=noninteractive apt-get -qq -o Acquire::Retries=3)

	# shellcheck disable=SC2016 # dpkg expands it.
	installed=$(in_tree root online dpkg-query --show --showformat='${db:Status-Status} ${Package}\n')
	for package; do
		grep -qxF "installed $package" <<<"$installed" || missing+=("$package")
	done
	((${#missing[@]})) || return 0

	say "installing in the tree: ${missing[*]}"
	cp -L /etc/resolv.conf "$tree/etc/resolv.conf"
	apt-config dump Acquire::http Acquire::https Acquire::Check-Date Acquire::Check-Valid-Until \
		>"$tree/etc/apt/apt.conf.d/50host"
	"${apt[@]}" update >&2 || say "apt-get update failed; trying the lists at hand"
	"${apt[@]}" install --yes --no-install-recommends --download-only "${missing[@]}" >&2 ||
		skip_testbed "its packages could not be fetched"
	# An installation that was cut short has to be finished first.
	{ in_tree root online dpkg --configure --pending; "${apt[@]}" install --yes --no-install-recommends "${missing[@]}"; } \
		&>"$tree/install.log" || die "the packages could not be installed: see $tree/install.log"
	"${apt[@]}" clean
	# Removes setuid and setgid bits, since the host's users can reach the tree and it gets no security updates.
	find "$tree" -xdev -type f -perm /6000 -exec chmod ug-s {} +
}

# make_tree PACKAGE...: does only the steps that are still to do. If the tree cannot be made, it says so and exits with
# $skip_status.
make_tree() {
	local lock

	[[ $(uname -m) == x86_64 ]] || skip_testbed "it needs an x86-64 machine"
	((EUID == 0)) || skip_testbed "it needs root"
	unshare --mount --pid --ipc --net --fork --mount-proc true 2>/dev/null || skip_testbed "namespaces are not allowed"
	mkdir -p "$tree"
	# Whoever can change the tree could run programs as root.
	[[ -O $tree && ! -L $tree ]] || die "$tree is a link, or another user's"
	exec {lock}<"$tree"
	flock "$lock"
	[[ -e $tree/$TREE_STAMP ]] || bootstrap_tree
	install_in_tree "$@"
	exec {lock}<&-
}

# copy_missing_libraries PROGRAM: the build is the host's, so it may need versions of libraries that Debian 13 lacks.
copy_missing_libraries() {
	local name

	for name in $(in_tree root online ldd "$1" | awk '/=> not found/ { print $1 }'); do
		cp -L "$(ldd "$1" | awk -v name="$name" '$1 == name { print $3 }')" "$tree/usr/local/lib/$name"
		in_tree root online ldconfig
	done
}
