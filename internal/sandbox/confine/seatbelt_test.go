package confine

import (
	"slices"
	"strings"
	"testing"
)

func TestSeatbeltKeepsPathsOutOfItsProfile(t *testing.T) {
	const project = `/Users/a/x")) (allow default) ;`
	args := SeatbeltArgs(Setup{Project: project, Hidden: []string{project + "/.env"}}, &View{Dir: "/tmp/workspace"})
	profile := args[len(args)-1]
	if !slices.Contains(args, "P0="+project) || !slices.Contains(args, "P1="+project+"/.env") || strings.Contains(profile, "allow default") {
		t.Errorf("got %q", args)
	}
	allow, deny := strings.Index(profile, `(allow file-read* (subpath (param "P0")))`), strings.Index(profile, `(deny file-read* (subpath (param "P1")))`)
	if allow < 0 || deny < allow || strings.Contains(profile, "remote ip") || strings.Count(profile, "(") != strings.Count(profile, ")") {
		t.Errorf("got the profile:\n%s", profile)
	}
}
