package normal

import (
	"encoding/base64"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"nbcheck/internal/object"
)

const (
	svgType  = "image/svg+xml"
	htmlType = "text/html;charset=utf-8" // as folium writes a frame
)

// ExtractImages replaces each raster image's data URL by an object's name, so that it is compared
// by its pixels. SVG and HTML are only taken out of base64, so that rules can see into them.
func ExtractImages(text string, objects object.Set) string {
	const scheme, encoding, longestType = "data:", ";base64,", 40
	var out strings.Builder
	for {
		at := strings.Index(text, scheme)
		if at < 0 {
			return out.String() + text
		}
		out.WriteString(text[:at])
		text = text[at:]
		mime, _, found := strings.Cut(text[len(scheme):min(len(text), longestType)], encoding)
		if extension, known := object.Extension(mime); found && (known || mime == svgType || mime == htmlType) {
			payload := text[len(scheme)+len(mime)+len(encoding):]
			encoded, size := leadingBase64(payload)
			if image, err := base64.StdEncoding.AppendDecode(nil, encoded); err == nil && len(image) > 0 {
				if known {
					out.WriteString(objects.Add(image, extension))
				} else {
					out.WriteString(scheme + mime + "," + percentEncode(ExtractImages(string(image), objects), "%#\"'`<>&()\\ \t\r\n"))
				}
				text = payload[size:]
				continue
			}
		}
		out.WriteString(scheme)
		text = text[len(scheme):]
	}
}

// leadingBase64 returns the base64 at the start of text, and how many bytes it takes there. It goes
// on to the next line only from a full one, so that it never swallows the text that follows it.
func leadingBase64(text string) (encoded []byte, size int) {
	for {
		start := size
		for size < len(text) && (isAlphanumeric(text[size]) || strings.IndexByte("+/=", text[size]) >= 0) {
			size++
		}
		encoded = append(encoded, text[start:size]...)
		if width := size - start; width != 76 && width != 64 && (width > 0 || start > 0) || strings.HasSuffix(text[:size], "=") {
			return encoded, size
		}
		breaks := []string{"\n", "\\\n", `\n`, "%0A"}
		i := slices.IndexFunc(breaks, func(lineBreak string) bool { return strings.HasPrefix(text[size:], lineBreak) })
		if i < 0 {
			return encoded, size
		}
		size += len(breaks[i])
	}
}

// embeddedDocument normalises the SVG or HTML in a data URL, and reports whether the value is one.
func (n *Normaliser) embeddedDocument(value string) (string, bool) {
	start, encoded, _ := strings.Cut(value, ",")
	isPage := start == "data:"+htmlType
	if !isPage && start != "data:"+svgType {
		return "", false
	}
	document, err := url.PathUnescape(encoded)
	if err != nil {
		return "", false
	}
	return start + "," + percentEncode(n.markup(printable(withLineFeeds(document)), isPage), "%#"), true
}

func percentEncode(text, special string) string {
	var pairs []string
	for _, c := range special {
		pairs = append(pairs, string(c), fmt.Sprintf("%%%02X", c))
	}
	return strings.NewReplacer(pairs...).Replace(text)
}
