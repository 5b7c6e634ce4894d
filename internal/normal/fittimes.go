package normal

import (
	"slices"
	"strings"

	"nbcheck/internal/lazy"
)

// This file masks the times among the results of scikit-learn's cross-validation, which users show
// as a dict, and as a pandas table with the times in columns or in rows. The scores beside them stay.

const (
	fitTime = `(?:mean_|std_)?(?:fit|score)_time`
	seconds = `\d+\.\d+(?:e[-+]\d+)?`
)

var (
	fitTimeName  = lazy.Regexp(`\b` + fitTime + `\b`)
	fitTimeEntry = lazy.Regexp(`('` + fitTime + `': )(?:array\([^()]*\)|np\.float64\([^()]*\)|` + seconds + `)|(?m:^(` + fitTime + ` ) *` + seconds + `(?: +(?:` + seconds + `|\.\.\.))*)`)
	timeAtEnd    = lazy.Regexp(` *(?:\b` + seconds + `|\.\.\.|\b` + fitTime + `)$`)
	tableRow     = lazy.Regexp(`(?s)<tr\b.*?</tr>`)
	tableEntry   = lazy.Regexp(`(<t[dh]\b[^>]*>)([^<]*)`)
	onlySeconds  = lazy.Regexp(`^` + seconds + `$`)
	onlyFitTime  = lazy.Regexp(`^` + fitTime + `$`)
)

func maskFitTimes(output string) string {
	if !strings.Contains(output, "fit_time") && !strings.Contains(output, "score_time") {
		return output
	}
	if strings.Contains(output, "<tr") {
		return maskFitTimesInHTML(output)
	}
	return maskFitTimeColumns(fitTimeEntry().ReplaceAllString(output, "$1$2[time]"))
}

// maskFitTimeColumns knows a column by where its heading ends, since pandas aligns it to the right.
func maskFitTimeColumns(text string) string {
	var out strings.Builder
	var ends []int // in characters, from the right
	for line := range strings.Lines(text) {
		if strings.HasPrefix(line, " ") && !strings.ContainsAny(line, "':") && fitTimeName().MatchString(line) || strings.TrimSpace(line) == "" {
			ends = nil
			for _, heading := range slices.Backward(fitTimeName().FindAllStringIndex(line, -1)) {
				ends = append(ends, len([]rune(line[:heading[1]])))
			}
		}
		for _, end := range ends {
			characters := []rune(line)
			if end > len(characters) {
				continue
			}
			line = timeAtEnd().ReplaceAllStringFunc(string(characters[:end]), func(cell string) string {
				return " " + onlySeconds().ReplaceAllString(strings.TrimSpace(cell), "[time]")
			}) + string(characters[end:])
		}
		out.WriteString(line)
	}
	return out.String()
}

func maskFitTimesInHTML(source string) string {
	var isTime []bool // by column, of the last row that had such headings
	return tableRow().ReplaceAllStringFunc(source, func(row string) string {
		var named []bool
		for _, cell := range tableEntry().FindAllStringSubmatch(row, -1) {
			named = append(named, onlyFitTime().MatchString(cell[2]))
		}
		if !strings.Contains(row, "<td") && slices.Contains(named, true) {
			isTime = named
		}
		column := -1
		return tableEntry().ReplaceAllStringFunc(row, func(cell string) string {
			column++
			tag, content, _ := strings.Cut(cell, ">")
			if named[0] || len(named) == len(isTime) && isTime[column] {
				content = onlySeconds().ReplaceAllString(content, "[time]")
			}
			return tag + ">" + content
		})
	})
}
