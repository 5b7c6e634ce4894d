package jekyll

import (
	"cmp"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"
	"time"

	"nbcheck/internal/lazy"
	"nbcheck/internal/site"
	"nbcheck/internal/site/settings"
)

// unknown stands in an address for a part that only a build would tell.
const unknown = "{{"

// styles are the permalinks of posts that have a name.
var styles = map[string]string{
	"date":     "/:categories/:year/:month/:day/:title:output_ext",
	"pretty":   "/:categories/:year/:month/:day/:title/",
	"ordinal":  "/:categories/:year/:y_day/:title:output_ext",
	"weekdate": "/:categories/:year/W:week/:short_day/:title:output_ext",
	"none":     "/:categories/:title:output_ext",
}

// template returns a page's permalink, with its placeholders. The style of posts gives the others their ending.
func (j *generator) template(p page, collections settings.Map) string {
	style, ending := cmp.Or(j.values.Text("permalink"), "date"), ""
	style = cmp.Or(styles[style], style)
	if strings.HasSuffix(style, "/") {
		ending = "/"
	} else if strings.HasSuffix(style, ":output_ext") {
		ending = ":output_ext"
	}
	own := cmp.Or(p.matter.Text("permalink"), collections.Section(p.collection).Text("permalink"))
	switch {
	case own != "":
		return own
	case p.collection == "posts":
		return style
	case p.collection != "":
		return "/:collection/:path" + ending
	case site.Stem(path.Base(p.name)) == "index":
		return "/:path/"
	}
	return "/:path/:basename" + ending
}

// addresses returns where a page is published, and then where it may be, if a time zone moves its date.
func (j *generator) addresses(p page, collections settings.Map) []string {
	template := j.template(p, collections)
	name := site.Stem(path.Base(p.name))
	if p.collection == "" {
		return []string{fill(template, map[string]string{"path": path.Dir(p.name), "basename": name, "output_ext": outputExtension(p.name)})}
	}
	date, slug := "", name
	if match := postName().FindStringSubmatch(name); match != nil {
		date, slug = match[1], match[2]
	}
	date, slug = cmp.Or(p.matter.Text("date"), date), cmp.Or(p.matter.Text("slug"), slug)
	_, inner, _ := strings.Cut("/"+p.name, "/_"+p.collection+"/")
	categories := strings.ToLower(strings.Join(p.categories(), "/"))
	values := map[string]string{
		"collection": p.collection, "path": site.Stem(inner), "output_ext": outputExtension(p.name), "categories": categories,
		"title": slugify(notInTitle(), slug), "slug": strings.ToLower(slugify(notInSlug(), slug)), "name": strings.ToLower(slugify(notInSlug(), name)),
	}
	if !p.hasMatter && p.collection != "posts" { // it is copied
		values["title"], values["output_ext"] = "", ""
		template = cmp.Or(collections.Section(p.collection).Text("permalink"), "/:collection/:path")
		var addresses []string
		for _, values["name"] = range []string{name, ""} { // under Jekyll 4, and 3
			addresses = append(addresses, strings.TrimSuffix(fill(template, values), "/")+path.Ext(p.name))
		}
		return addresses
	}
	written := writtenDate().FindString(date)
	day, err := time.Parse("2006-1-2", written)
	if err != nil {
		return []string{fill(template, values)}
	}
	shifts := []int{0}
	if written != date {
		shifts = []int{0, -1, 1}
	}
	var addresses []string
	for _, shift := range shifts {
		shifted := day.AddDate(0, 0, shift)
		for name, layout := range dateLayouts {
			values[name] = shifted.Format(layout)
		}
		_, week := shifted.ISOWeek()
		values["week"] = fmt.Sprintf("%02d", week)
		addresses = append(addresses, fill(template, values))
	}
	return addresses
}

func outputExtension(file string) string {
	if path.Ext(file) == ".htm" {
		return ".htm"
	}
	return ".html"
}

var dateLayouts = map[string]string{
	"year": "2006", "short_year": "06", "month": "01", "i_month": "1", "short_month": "Jan", "long_month": "January",
	"day": "02", "i_day": "2", "y_day": "002", "short_day": "Mon", "long_day": "Monday",
}

// categories are the folders above _posts, and then those that the front matter names.
func (p page) categories() (all []string) {
	above, _, _ := strings.Cut("/"+p.name, "/_"+p.collection+"/")
	named := p.matter.Texts("categories")
	if text := p.matter.Text("categories"); text != "" {
		named = strings.Fields(text)
	} else if len(named) < len(p.matter.List("categories")) { // a number with a point has lost its spelling
		return []string{unknown}
	}
	seen := map[string]bool{}
	for _, name := range slices.Concat(strings.Split(above, "/"), named, p.matter.Texts("category")) {
		if !seen[name] {
			all, seen[name] = append(all, name), true
		}
	}
	return all
}

var (
	writtenDate = lazy.Regexp(`^\d{4}-\d\d?-\d\d?`)
	placeholder = lazy.Regexp(`:[a-z]+(?:_[a-z]+)*`)
	notInSlug   = lazy.Regexp(`[^\pM\pL\p{Nd}]+`)
	notInTitle  = lazy.Regexp(`[^\pM\pL\p{Nd}._~!$&'()+,;=@]+`)
)

func slugify(dropped *regexp.Regexp, text string) string {
	return strings.Trim(dropped.ReplaceAllString(text, "-"), "-")
}

func fill(template string, values map[string]string) string {
	return clean(placeholder().ReplaceAllStringFunc(template, func(name string) string {
		if value, known := values[name[1:]]; known {
			return value
		}
		return unknown
	}))
}

// clean makes an address of a permalink.
func clean(permalink string) string {
	return site.Browse("/", site.Decode(permalink))[1:]
}
