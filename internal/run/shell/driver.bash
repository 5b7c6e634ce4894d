# Read by the one bash that runs all of a page's shell blocks. A block is sourced, so that its
# folder, variables and functions stay. `set -e` would end the shell at the first failure; this
# trap fires in the same places, and only leaves the block.
exec 61>&1 62>&2
shopt -s expand_aliases
__nbcheck_trap='{ __nbcheck_failed $? "$LINENO" "${BASH_SOURCE[0]-}" "${#BASH_SOURCE[@]}" || return "$__nbcheck_leave"; } 2>/dev/null'

# Fails if the command that failed is one of the page's own. Files that the page sources are not
# held to its rule. Only the outermost frame returns 0, in case the page has run `set -e`.
__nbcheck_failed() {
	case $3 in "$__nbcheck_dir"/*) ;; *) return 0 ;; esac
	case $__nbcheck_lenient in *" ${3##*/}:$2 "*) return 0 ;; esac
	__nbcheck_status=$1 __nbcheck_line=$2 __nbcheck_leave=$1
	if [ "$4" = 1 ] && [ "$BASH_SUBSHELL" = 0 ]; then __nbcheck_leave=0; fi
	return 1
}

# Gives a command the status of the one before it, for `echo $?`.
__nbcheck_begin() {
	set -- "${__nbcheck_status-0}"
	__nbcheck_status=0 __nbcheck_line=0
	return "$1"
}

# Saves the shell's state, for another to carry on from if this one is ended, and replies. As
# in a script, the last command's status counts even where the trap ignores it: `make && make test`.
__nbcheck_end() {
	if [ "$__nbcheck_status" = 0 ]; then __nbcheck_status=$2; fi
	{ declare -p; declare -f; alias; shopt -p; umask -p; builtin printf 'cd %q\n' "$PWD"; } >|"$__nbcheck_dir.state"
	builtin printf '%s\n' "$1" >&62
	builtin printf '%s%s %s\n' "$1" "$__nbcheck_status" "$__nbcheck_line" >&61
}
