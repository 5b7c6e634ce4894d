package confine

import (
	"fmt"
	"net/netip"
	"os"
	"strconv"
)

// writeHosts writes an /etc/hosts for a workspace that must find its services by name without DNS. It
// returns "" if the workspace needs none.
func (s *supervisor) writeHosts(view *View) (string, error) {
	var added []byte
	for _, service := range view.Services {
		if _, err := netip.ParseAddr(service.Host); err != nil && service.Host != "localhost" && !view.Network {
			for _, address := range service.Addresses {
				added = fmt.Appendf(added, "%s %s\n", address.Addr(), service.Host)
			}
		}
	}
	if added == nil {
		return "", nil
	}
	known, _ := os.ReadFile("/etc/hosts") // a machine need not have one
	path := s.mask("hosts-" + strconv.Itoa(s.nextID()))
	return path, os.WriteFile(path, append(added, known...), 0o644)
}
