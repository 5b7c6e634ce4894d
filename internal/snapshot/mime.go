package snapshot

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"nbcheck/internal/object"
)

const (
	htmlType       = "text/html"
	plainType      = "text/plain"
	svgType        = "image/svg+xml"
	jsonType       = "application/json"
	opaqueType     = "application/octet-stream"
	widgetViewType = "application/vnd.jupyter.widget-view+json"
	widgetType     = "application/vnd.jupyter.widget-state+json"
)

func isScript(mime string) bool {
	return strings.HasSuffix(mime, "/javascript") || strings.HasPrefix(mime, "application/vnd.bokehjs_load") ||
		strings.HasPrefix(mime, "application/vnd.holoviews_load")
}

func fileType(path string) string {
	switch strings.ToLower(filepath.Ext(path)) {
	case ".html", ".htm":
		return htmlType
	case ".svg":
		return svgType
	case ".json", ".geojson":
		return jsonType
	}
	return cmp.Or(object.MIME(path), plainType)
}

// byRichness orders the forms of one output: first what a browser shows best, last plain text.
func byRichness(a, b string) int {
	rank := func(mime string) int {
		return slices.Index([]bool{strings.HasPrefix(mime, "image/"), mime == htmlType, mime != plainType, true}, true)
	}
	return cmp.Or(rank(a)-rank(b), cmp.Compare(a, b))
}
