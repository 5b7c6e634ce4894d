package anchor_test

import (
	"bytes"
	"net/url"
	"reflect"
	"strings"
	"testing"

	"github.com/PuerkitoBio/goquery"
	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/renderer/html"

	"nbcheck/internal/markdown"
	"nbcheck/internal/source"
)

// TestPagesAgreeWithCommonMark holds our inline scanner against the HTML of Hugo's renderer.
func TestPagesAgreeWithCommonMark(t *testing.T) {
	renderer := goldmark.New(goldmark.WithExtensions(extension.Table, extension.Footnote), goldmark.WithRendererOptions(html.WithUnsafe()))
	compared := 0
	for _, text := range randomPages(2, 3000) {
		// Outside MkDocs too, nbcheck reads the body of an admonition or a tab.
		if strings.Contains(text, "!!! ") || strings.Contains(text, "??? ") || strings.Contains(text, `=== "`) || strings.HasPrefix(text, "---") {
			continue
		}
		compared++
		var output bytes.Buffer
		if err := renderer.Convert([]byte(text+"\nA[^note]"), &output); err != nil {
			t.Fatal(err)
		}
		built, err := goquery.NewDocumentFromReader(&output)
		if err != nil {
			t.Fatal(err)
		}
		var got, want facts
		for _, element := range built.Find("a[href]:not([role]), img").EachIter() {
			target, _ := url.PathUnescape(element.AttrOr("href", element.AttrOr("src", "")))
			want.Links = append(want.Links, target)
		}
		for _, element := range built.Find("pre > code[class]").EachIter() {
			want.Fences = append(want.Fences, element.Text())
		}
		cell := markdown.Parse(source.File("/page.md", text), &markdown.Dialect{Flavor: markdown.Jupyter})
		if len(cell.Headings)+len(cell.Anchors) > 0 && !markdown.MayAnchor(text) {
			t.Errorf("the quick test misses the ids in %q", text)
		}
		page := markdown.Parse(source.File("/page.md", text), &markdown.Dialect{Flavor: markdown.Hugo})
		for _, link := range page.Links {
			got.Links = append(got.Links, link.Target)
		}
		for _, fence := range page.Fences {
			if fence.Info != "" {
				got.Fences = append(got.Fences, fence.Code.Value)
			}
		}
		headings := built.Find("h1, h2, h3").Length()
		if got, want := got.comparable(), want.comparable(); !reflect.DeepEqual(got, want) || len(page.Headings) != headings {
			t.Errorf("%s\n got %q and %d headings\nwant %q and %d", text, got, len(page.Headings), want, headings)
		}
	}
	if compared < 500 {
		t.Errorf("only %d pages were compared", compared)
	}
}
