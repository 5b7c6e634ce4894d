package review

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"fmt"
	"html/template"
	"image"
	"image/png"
	"strings"

	"nbcheck/internal/object"
	"nbcheck/internal/snapshot"
)

// How many bytes of one output are shown.
const (
	maxText   = 50_000
	maxMarkup = 1_000_000
)

// view is one output as it is shown: an image, a frame, or else text.
type view struct {
	Type   string
	Text   string
	Image  template.URL
	Frame  string // a whole document
	Height int    // of the frame in lines, as near as can be told without a script
}

const frameHead = `<!DOCTYPE html><style>body{font:14px system-ui,sans-serif;margin:6px}img,svg{max-width:100%;height:auto}` +
	`table{border-collapse:collapse;border:0}td,th{padding:3px 8px;border:0;border-bottom:1px solid #ddd;text-align:right}` +
	`[` + changedMark + `]{background:#ffe08a!important}</style>`

// markedViews shows both sides of a changed entry, with the changed cells of its tables marked.
func markedViews(pair *snapshot.Pair, objects object.Set) (before, after []view) {
	marked := map[string]string{}
	for _, d := range pair.Differences {
		if d.Old != nil && d.New != nil && d.New.Markup {
			marked[d.Old.Text], marked[d.New.Text] = markTables(d.Old.Text, d.New.Text, pair.New.Tolerance)
		}
	}
	return views(pair.Old, objects, marked), views(pair.New, objects, marked)
}

func views(c *snapshot.Entry, objects object.Set, marked map[string]string) []view {
	if c == nil {
		return nil
	}
	var shown []view
	for _, output := range c.Outputs {
		v := view{Type: output.Type}
		switch _, names := objects.Split(output.Text); {
		case output.Alternative:
			continue
		case !output.Markup:
			v.Text = shorten(output.Text, maxText)
		case len(names) == 1 && output.Type == object.MIME(names[0]) && object.IsImage(names[0]):
			v.Image = objectURL(names[0], objects)
		default:
			v.Frame, v.Height = frame(cmp.Or(marked[output.Text], output.Text), objects)
		}
		shown = append(shown, v)
	}
	return shown
}

func frame(markup string, objects object.Set) (document string, height int) {
	const least, most = 4, 28
	height = least + 3*strings.Count(markup, "<tr")/2 + 2*strings.Count(markup, "<p") + strings.Count(markup, "<li") + strings.Count(markup, "<br")
	if strings.Contains(markup, "<img") || strings.Contains(markup, "<svg") || strings.Contains(markup, "<body") {
		height = most
	}
	// No policy stops a link element from making the browser look up a host.
	markup = strings.ReplaceAll(shorten(markup, maxMarkup), "<link", "<no-link")
	return frameHead + objects.Expand(markup, func(name string) string { return string(objectURL(name, objects)) }), min(height, most)
}

func shorten(text string, size int) string {
	if len(text) <= size {
		return text
	}
	return fmt.Sprintf("%s\n… bytes not shown: %d", strings.ToValidUTF8(text[:size], ""), len(text)-size)
}

// objectURL returns "" for what is no raster image, so that nothing active gets into the page.
func objectURL(name string, objects object.Set) template.URL {
	if !object.IsImage(name) {
		return ""
	}
	return dataURL(object.MIME(name), objects[name])
}

func pictureURL(picture image.Image) template.URL {
	var encoded bytes.Buffer
	if picture == nil || png.Encode(&encoded, picture) != nil {
		return ""
	}
	return dataURL("image/png", encoded.Bytes())
}

func dataURL(mime string, content []byte) template.URL {
	return template.URL("data:" + mime + ";base64," + base64.StdEncoding.EncodeToString(content))
}
