package links

import (
	"strings"

	"nbcheck/internal/lazy"
	"nbcheck/internal/outline"
	"nbcheck/internal/site"
)

// isExternal reports whether a target has a scheme or a host.
func isExternal(target string) bool {
	target = strings.TrimSpace(target)
	for i, c := range []byte(target) {
		switch {
		case 'a' <= c|0x20 && c|0x20 <= 'z':
		case i > 0 && ('0' <= c && c <= '9' || c == '+' || c == '-' || c == '.'):
		default:
			return i > 0 && c == ':' || strings.HasPrefix(target, "//")
		}
	}
	return false
}

// parseTarget splits a link that is not external, or says why it cannot be judged.
func parseTarget(link outline.Link) (parsed site.Link, fragment, unchecked string) {
	if link.Unchecked != "" {
		return parsed, "", link.Unchecked
	}
	target := strings.TrimSpace(link.Target)
	parsed = site.Link{HTML: link.HTML, Image: link.Image}
	if strings.HasPrefix(target, "{{") {
		if call := refCall().FindStringSubmatch(target); call != nil {
			parsed.Shortcode = true
			target, parsed.Locale = refArguments(call[1])
			target += call[2]
		} else if based := liquidBase().FindStringSubmatch(target); based != nil {
			parsed.FromBase, target = true, "/"+based[1]+based[2]
		}
	}
	if strings.ContainsAny(target, "{}`|") || isPlaceholder(target) {
		return parsed, "", site.Templated
	}
	parsed.Path, fragment = splitURL(target)
	if link.HTML { // browsers take it for a slash; Markdown would have escaped it
		parsed.Path = strings.ReplaceAll(parsed.Path, `\`, "/")
	}
	if link.BySphinx && parsed.Path == "" && !link.HTML {
		parsed.Label = strings.Clone(fragment)
	}
	if link.Image { // #only-dark and the like are for style sheets
		fragment = ""
	}
	return parsed, fragment, ""
}

// isPlaceholder knows what a script or the reader replaces, such as DOWNLOAD_URL, $NAME or path/to/file.
func isPlaceholder(target string) bool {
	return placeholderName().MatchString(target) || strings.Contains(target, "$") && shellVariable().MatchString(target) ||
		strings.HasPrefix(target, "path/to/") || strings.Contains(target, "/path/to/") || strings.Contains(target, "<%")
}

// These are apart, since a pattern that is anchored is tried once and not at every byte.
var (
	placeholderName = lazy.Regexp(`^(?:\.\.\.|…|@|URL|#TODO|##|%[a-z][\w-]+%.*|[A-Z]+(?:_[A-Z]+)+)$`)
	shellVariable   = lazy.Regexp(`^\$|\$[A-Z_]{3}`)
)

// splitURL returns the decoded path and fragment of a URL without a host.
func splitURL(target string) (location, fragment string) {
	location, fragment, _ = strings.Cut(target, "#")
	location, query, _ := strings.Cut(location, "?")
	fragment, _, _ = strings.Cut(fragment, ":~:") // a text to highlight
	if strings.Contains(query, "plain=1") {       // GitHub shows the source, where fragments are lines
		fragment = ""
	}
	return site.Decode(location), site.Decode(fragment)
}

var (
	liquidBase  = lazy.Regexp(`^(?:\{\{\s*["']([^"'#:]*)["']\s*\|\s*(?:relative|absolute)_url\s*\}\}|(?:\{\{\s*site\.url\s*\}\})?\{\{\s*site\.baseurl\s*\}\}/)(.*)$`)
	refCall     = lazy.Regexp(`(?s)^\{\{[<%]\s*(?:rel)?ref\s+(.*?)\s*/?[>%]\}\}/?(.*)$`)
	refArgument = lazy.Regexp("(?:(\\w+)=)?(\"[^\"]*\"|`[^`]*`|\\S+)")
)

// refArguments reads `"tea.md"` or `path="tea.md" lang="es"`, from one of Hugo's shortcodes.
func refArguments(arguments string) (target, locale string) {
	for i, argument := range refArgument().FindAllStringSubmatch(arguments, -1) {
		switch value := strings.Trim(argument[2], "\"`"); {
		case argument[1] == "path" || argument[1] == "" && i == 0:
			target = value
		case argument[1] == "lang":
			locale = strings.Clone(value)
		}
	}
	return target, locale
}
