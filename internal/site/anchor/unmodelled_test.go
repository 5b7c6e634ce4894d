package anchor

import "testing"

func TestIndexFindsWhatAPlainSearchDoes(t *testing.T) {
	page, empty := NewPage("tea.md", "A pot\n{#théière}"), NewPage("empty.md", "")
	for i := range 2 * plainSearches {
		if !page.Contains("A pot\n") || !page.HasAttribute("théière") || page.HasAttribute("thé") || empty.Contains("pot") {
			t.Fatalf("a wrong answer in round %d", i)
		}
	}
}
