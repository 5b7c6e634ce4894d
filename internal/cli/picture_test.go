package cli

import (
	"bytes"
	"fmt"
	"html"
	"regexp"
	"strings"
	"testing"
)

const pictureColumns = 104

// picture draws what the README's first command prints, as a terminal would show it.
func picture(t *testing.T) string {
	t.Chdir("../..")
	t.Setenv("FORCE_COLOR", "1")
	t.Setenv("NO_COLOR", "")
	var printed bytes.Buffer
	if code := Main([]string{"examples/tea-shop"}, &printed, &printed); code != exitFindings {
		t.Fatalf("exit code %d:\n%s", code, &printed)
	}

	styles := map[string]string{"1": `font-weight="bold"`, "2": `fill="#8b949e"`, "1;31": `fill="#ff7b72" font-weight="bold"`}
	rows, style, column := []string{"$ nbcheck examples/tea-shop", ""}, "", 0
	for _, piece := range regexp.MustCompile(`\x1b\[([0-9;]*)m|\n|[^\x1b\n ]+| +`).FindAllStringSubmatch(printed.String(), -1) {
		text := piece[0]
		if strings.HasPrefix(text, "\x1b") {
			style = styles[piece[1]]
			continue
		}
		if text == "\n" || column+len(text) > pictureColumns {
			rows, column = append(rows, ""), 0
		}
		if text != "\n" {
			if column += len(text); style != "" {
				rows[len(rows)-1] += "<tspan " + style + ">" + html.EscapeString(text) + "</tspan>"
			} else {
				rows[len(rows)-1] += html.EscapeString(text)
			}
		}
	}

	svg := fmt.Sprintf(`<svg xmlns="http://www.w3.org/2000/svg" width="%d" height="%d" font-family="monospace" font-size="13" fill="#e6edf3">`+
		"\n"+`<rect width="100%%" height="100%%" rx="6" fill="#0d1117"/>`+"\n", pictureColumns*8+24, len(rows)*18+6)
	for i, row := range rows {
		if row != "" {
			svg += fmt.Sprintf(`<text x="12" y="%d" xml:space="preserve">%s</text>`+"\n", 24+i*18, row)
		}
	}
	return svg + "</svg>\n"
}
