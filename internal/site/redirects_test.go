package site

import "testing"

func TestRedirectPatterns(t *testing.T) {
	for _, c := range []struct{ source, destination, location, want string }{
		{"/old/", "/new/", "/old", "/new/"},
		{"/old", "/new/", "/older", ""},
		{"/old/*", "/new/:splat", "/old/a/b/", "/new/a/b/"},
		{"/old/*", "/new/:splat", "/old", "/new/"},
		{"/old/:page", "/:page.html", "/old/a/", "/a.html"},
		{"/old/:page", "/:page", "/old/a/b", ""},
		{"/:path*.html", "/:path*/", "/a/b.html", "/a/b/"},
		{"/:path([^.]*[^/]$)", "/:path/", "/a/b", "/a/b/"},
		{"/v1/(.*)", "/v2/$1", "/v1/a", "/v2/a"},
		{"/*", "/index.html", "/a", ""},
		{"/(.*)", "/", "/a", ""},
	} {
		rules := &hostRules{exact: map[string]string{}}
		rules.add(c.source, c.destination)
		if got, understood := rules.next(c.location); got != c.want || !understood {
			t.Errorf("%s → %s sends %s to %q, want %q", c.source, c.destination, c.location, got, c.want)
		}
	}
}
