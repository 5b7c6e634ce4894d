package site

import (
	"encoding/json"
	"path"
	"regexp"
	"slices"
	"strings"

	"nbcheck/internal/lazy"

	"github.com/pelletier/go-toml/v2"
)

// hostRules is what the project tells its web host to do with a path that the built site lacks.
type hostRules struct {
	exact    map[string]string // destinations, by path without a final slash
	patterns []redirect
	// markdown says that the host serves pages as Markdown too, under their URL with .md.
	markdown    bool
	unread      string // a file with more rules, which are a program or in a form that is not read
	unreadWords map[string]bool
	anyCase     bool // the host, as Netlify does, serves a path in any case
}

// redirect is a rule with placeholders.
type redirect struct {
	prefix string                      // of the paths that it can match
	apply  func(string) (string, bool) // nil if Go cannot compile it, as with a lookahead
}

// MaxRedirects bounds a chain of redirects, which may be a circle.
const MaxRedirects = 10

// RedirectedAway is why a redirected link's anchor is unchecked.
const RedirectedAway = "a redirect leads to another site, or to an anchor of its own"

// versionAlias matches an address that hosts send on to a numbered version.
var versionAlias = lazy.Regexp(`(?:^|/)(?:latest|stable)/`)

// Answer tells what a visitor gets at an address: the generator's work, or else the host's.
func (s *Site) Answer(address string) Target {
	return s.answers.Get(strings.TrimLeft(address, "/"), s.followRedirects) // hosts take two slashes for one
}

func (s *Site) followRedirects(address string) Target {
	direct := s.Generator.Serve(address)
	target, base := direct, "/"
	if s.URL != nil {
		base = s.URL.Path
	}
	for hops := 0; target.Fault != ""; hops++ {
		if hops == MaxRedirects {
			return direct
		}
		if s.Files.copiesIntoOutput(address) {
			return Target{Unchecked: copiedByScript}
		}
		if s.Files.isDeployedApart(address) {
			return Target{Unchecked: "another step of a workflow publishes that folder"}
		}
		if strings.HasPrefix(address, "llms") && path.Ext(address) == ".txt" {
			return Target{Unchecked: "a plugin or a script mostly writes llms.txt"}
		}
		rules := s.hostRules()
		if rules.markdown && path.Ext(address) == ".md" && s.Generator.Serve(Stem(address)+"/").Exists() {
			return Target{Unchecked: "the host may serve a page as Markdown"}
		}
		if rules.anyCase && (s.Files.hasInAnotherCase(target.Wanted) || s.Generator.Serve(strings.ToLower(address)).Exists()) {
			return Target{Unchecked: "the host may serve the page in any case of letters"}
		}
		next, understood := rules.next(base + address)
		if section, _, _ := strings.Cut(address, "/"); next == "" && (rules.unreadWords[section] && !s.HasSection(address) ||
			rules.unread != "" && versionAlias().MatchString(address)) {
			return Target{Unchecked: s.MayRedirect()}
		} else if !understood || strings.Contains(next, "{{") {
			return Target{Unchecked: "a redirect with a pattern that nbcheck cannot read may apply"}
		} else if next == "" {
			break
		}
		next, _, _ = strings.Cut(next, "?")
		next, _, hasAnchor := strings.Cut(next, "#")
		var inside bool
		address, inside = CutBase(next, base)
		if !inside {
			return Target{AnchorsUnchecked: RedirectedAway}
		}
		target = s.Generator.Serve(address)
		if hasAnchor && target.Exists() {
			return Target{AnchorsUnchecked: RedirectedAway}
		} else if target.Fault != "" {
			target.Shadowing = direct.Wanted
		}
	}
	return target
}

func (t *Tree) hasInAnotherCase(file string) bool {
	near := t.nearest(file)
	return near != file && strings.EqualFold(Stem(near), Stem(file))
}

// next returns where a path on the host is sent, or "".
func (h *hostRules) next(location string) (destination string, understood bool) {
	if destination, found := h.exact[strings.TrimSuffix(location, "/")]; found {
		return destination, true
	}
	for _, rule := range h.patterns {
		if !strings.HasPrefix(location+"/", rule.prefix) {
			continue
		} else if rule.apply == nil {
			return "", false
		}
		if destination, matched := rule.apply(location); matched {
			return destination, true
		}
	}
	return "", true
}

// unreadRules are the files in which other hosts, or programs, redirect.
var unreadRules = []string{
	".htaccess", "app.yaml", "firebase.json", "staticwebapp.config.json", "nginx.conf", "Caddyfile", "_worker.js", "functions/_middleware.js",
	"functions/_middleware.ts", "middleware.js", "middleware.ts", "netlify/edge-functions", "layouts/index.redirects", "layouts/home.redirects",
}

// readHostRules reads Vercel's config, Netlify's, and the _redirects file that Netlify, Cloudflare
// and GitLab share. A file that does not parse gives no rules, as its host would refuse it.
func (s *Site) readHostRules() *hostRules {
	rules := &hostRules{exact: map[string]string{}, unreadWords: map[string]bool{}}
	folders := []string{".", s.Dir, path.Join(s.Dir, "static"), path.Join(s.Dir, "public")}
	for _, layout := range s.Layouts {
		folders = append(folders, layout.Dir(), path.Join(layout.Dir(), "public"))
	}
	slices.Sort(folders)
	for _, dir := range slices.Compact(folders) {
		read := func(name string) string {
			content, _ := s.Files.Read(path.Join(dir, name))
			return content
		}
		rules.addRedirectsFile(read("_redirects"))
		rules.addRedirectsFile(read("layouts/index.redirects") + "\n" + read("layouts/index.redir")) // from which Hugo makes that file
		for _, name := range unreadRules {
			if file := path.Join(dir, name); s.Files.Exists(file) && (path.Ext(name) != ".redirects" || strings.Contains(read(name), "{{")) {
				rules.unread = file
				for word := range strings.FieldsFuncSeq(read(name), func(c rune) bool { return strings.ContainsRune("/\"'^$ \t\r\n", c) }) {
					rules.unreadWords[word] = true
				}
			}
		}
		rules.anyCase = rules.anyCase || read("netlify.toml") != ""
		rules.addNetlify(read("netlify.toml"))
		rules.addVercel(read("vercel.json"))
	}
	return rules
}

func (h *hostRules) addRedirectsFile(content string) {
	for line := range strings.Lines(content) {
		if fields := append(strings.Fields(line), ""); len(fields) > 2 && !strings.HasPrefix(fields[2], "4") {
			h.add(fields[0], fields[1])
		}
	}
}

func (h *hostRules) addNetlify(content string) {
	var config struct {
		Redirects []struct {
			From, To string
			Status   int
		}
	}
	if toml.Unmarshal([]byte(content), &config) != nil {
		return
	}
	for _, rule := range config.Redirects {
		if rule.Status < 400 {
			h.add(rule.From, rule.To)
		}
	}
}

func (h *hostRules) addVercel(content string) {
	var config struct {
		Redirects, Rewrites []struct{ Source, Destination string }
		CleanURLs           bool
	}
	if json.Unmarshal([]byte(content), &config) != nil {
		return
	}
	for _, rule := range slices.Concat(config.Redirects, config.Rewrites) {
		h.add(rule.Source, rule.Destination)
	}
	if config.CleanURLs {
		h.add("/:page*.html", "/:page*")
	}
	h.markdown = h.markdown || strings.Contains(content, "text/markdown")
}

// ownPattern is a regular expression in parentheses, which may hold one more pair.
const ownPattern = `\(((?:[^()]|\([^()]*\))*)\)`

// placeholderInPath matches :name with its optional (pattern) and modifier, a bare (pattern), or *.
var placeholderInPath = lazy.Regexp(`:([A-Za-z]\w*)(?:` + ownPattern + `)?([*+?]?)|` + ownPattern + `\??|\*`)

func (h *hostRules) add(source, destination string) {
	if !strings.HasPrefix(source, "/") { // a comment, or a rule for another domain
		return
	}
	first := placeholderInPath().FindStringIndex(source)
	if first == nil {
		if key := strings.TrimSuffix(source, "/"); h.exact[key] == "" {
			h.exact[key] = destination
		}
		return
	}
	if isCatchAll := first[0] == 1 && first[1] == len(source); isCatchAll && !strings.Contains(asTemplate(destination), "$") {
		return // one page for every wrong URL mends no link
	}
	h.patterns = append(h.patterns, redirect{prefix: source[:first[0]], apply: Rewrite(source, destination)})
}

// Rewrite returns a function that applies one rule with placeholders to a path, and reports whether
// it matched. It is nil if the rule cannot be read.
func Rewrite(source, destination string) func(string) (string, bool) {
	pattern, template := compileSource(source), asTemplate(destination)
	if pattern == nil {
		return nil
	}
	return func(location string) (string, bool) {
		match := pattern.FindStringSubmatchIndex(location)
		if match == nil {
			return location, false
		}
		return string(pattern.ExpandString(nil, template, location, match)), true
	}
}

func asTemplate(destination string) string {
	return placeholderInPath().ReplaceAllString(destination, "$${$1}")
}

// compileSource turns a path with placeholders into a regular expression with named groups.
func compileSource(source string) *regexp.Regexp {
	var pattern strings.Builder
	done := 0
	for _, at := range placeholderInPath().FindAllStringIndex(source, -1) {
		written, before := source[at[0]:at[1]], regexp.QuoteMeta(source[done:at[0]])
		parts := placeholderInPath().FindStringSubmatch(written)
		name, own, modifier := parts[1], parts[2], parts[3]
		switch {
		case written == "*":
			name, own, modifier = "splat", ".*", "*"
		case own != "":
		case modifier == "*" || modifier == "+":
			own = ".+"
		default:
			own = "[^/]+"
		}
		switch group := "(?P<" + name + ">" + own + ")"; {
		case name == "":
			pattern.WriteString(before + written)
		case (modifier == "*" || modifier == "?") && strings.HasSuffix(before, "/"): // the slash is optional with it
			pattern.WriteString(strings.TrimSuffix(before, "/") + "(?:/" + group + ")?")
		default:
			pattern.WriteString(before + group)
		}
		done = at[1]
	}
	compiled, _ := regexp.Compile("^" + pattern.String() + regexp.QuoteMeta(strings.TrimSuffix(source[done:], "/")) + "/?$")
	return compiled
}
