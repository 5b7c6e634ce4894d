package confine

import (
	"fmt"
	"slices"
	"strings"
)

// seatbeltBase denies everything but what any program needs. Of two rules that match, the later wins.
const seatbeltBase = `(version 1)
(deny default)
(allow process-fork process-exec sysctl-read file-read-metadata pseudo-tty ipc-posix-sem ipc-posix-shm)
(deny sysctl-read (sysctl-name-prefix "kern.procargs"))
(allow signal process-info* (target same-sandbox))
(allow mach-lookup (global-name "com.apple.system.opendirectoryd.libinfo"))
(allow system-socket (socket-domain AF_UNIX))
(allow file-read* (literal "/") (literal "/dev/random") (literal "/dev/urandom"))
(allow file-read* file-write-data file-ioctl (subpath "/dev/fd") (literal "/dev/null") (literal "/dev/zero") (literal "/dev/tty") (literal "/dev/ptmx"))
(allow file-read* file-write* file-ioctl (require-all (regex #"^/dev/ttys") (extension "com.apple.sandbox.pty")))
`

const seatbeltNetwork = `(allow network-outbound (remote ip "*:*"))
(allow network-bind network-inbound (local ip "*:*"))
(allow mach-lookup (global-name "com.apple.trustd.agent") (global-name "com.apple.SystemConfiguration.configd"))
`

const seatbeltLookups = `(allow network-outbound (remote unix-socket (path-literal "/private/var/run/mDNSResponder")))
`

// SeatbeltArgs returns the options with which macOS's sandbox-exec confines a program to a view.
// Paths are passed as parameters, so that no name of a file can be read as a rule.
func SeatbeltArgs(setup Setup, view *View) []string {
	var args []string
	profile := []string{seatbeltBase}
	add := func(rule string, paths ...string) {
		for _, path := range paths {
			name := fmt.Sprintf("P%d", len(args)/2)
			args = append(args, "-D", name+"="+path)
			profile = append(profile, strings.NewReplacer("PATH", `(subpath (param "`+name+`"))`, "ITSELF", `(literal (param "`+name+`"))`).Replace(rule)+"\n")
		}
	}
	add("(allow file-read* PATH)", append([]string{setup.Project}, view.Read...)...)
	add("(deny file-read* PATH)", slices.Concat(setup.Hidden, view.Hidden)...)
	add("(allow file-read* file-write* PATH) (allow network* (local unix-socket PATH) (remote unix-socket PATH))", view.Writable()...)
	add("(deny file-write-unlink ITSELF)", view.Writable()...) // or a link could take its place
	if view.Network {
		profile = append(profile, seatbeltNetwork, seatbeltLookups)
	}
	for _, address := range addressesOf(view.Services) {
		if address.Addr().IsLoopback() {
			profile = append(profile, fmt.Sprintf("(allow network-outbound (remote tcp \"localhost:%d\"))\n", address.Port()))
		} else { // a profile can name no other host
			profile = append(profile, fmt.Sprintf("(allow network-outbound (remote tcp \"*:%d\"))\n", address.Port()), seatbeltLookups)
		}
	}
	return append(args, "-p", strings.Join(profile, ""))
}
