package report

import (
	"fmt"
	"net/url"
	"slices"
	"strings"

	"nbcheck/internal/diag"
)

// object is a JSON object. SARIF nests deeply and uses each shape once, so types would only repeat it.
type object = map[string]any

// sarif returns the report as a SARIF 2.1.0 log.
func (r *Report) sarif() object {
	rules, results := []object{}, []object{}
	var seen []diag.Rule
	for _, entry := range r.annotations() {
		if !slices.Contains(seen, entry.Rule) {
			seen = append(seen, entry.Rule)
			rules = append(rules, sarifRule(entry.Rule))
		}
		result := object{
			"ruleId":    entry.Rule,
			"ruleIndex": slices.Index(seen, entry.Rule),
			"level":     entry.Severity,
			"message":   sarifMessage(described(entry)),
			"locations": []object{sarifLocation(entry.Location)},
		}
		var related []object
		for i, note := range entry.Notes {
			location := sarifLocation(note.Location)
			location["id"], location["message"] = i, sarifMessage(Inert(note.Message))
			related = append(related, location)
		}
		if related != nil {
			result["relatedLocations"] = related
		}
		results = append(results, result)
	}

	notifications := []object{}
	for _, list := range r.unjudged() {
		for _, line := range list.lines {
			notifications = append(notifications, object{"level": "note", "message": sarifMessage(Inert(list.title + ": " + line))})
		}
	}
	return object{
		"$schema": "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json",
		"version": "2.1.0",
		"runs": []object{{
			"tool":        object{"driver": object{"name": "nbcheck", "version": r.Version, "rules": rules}},
			"columnKind":  "unicodeCodePoints",
			"invocations": []object{{"executionSuccessful": !r.Summary.Interrupted, "toolExecutionNotifications": notifications}},
			"results":     results,
		}},
	}
}

// sarifRule has the three texts that GitHub's code scanning requires.
func sarifRule(rule diag.Rule) object {
	summary, advice := "Something could not be judged here.", "The message says what is missing. Under `--strict`, that fails the command."
	if info, known := rule.Info(); known {
		summary, advice = info.Summary, strings.TrimSpace(info.Advice())
	}
	firstParagraph, _, _ := strings.Cut(advice, "\n\n")
	return object{
		"id":               rule,
		"shortDescription": sarifMessage(summary),
		"fullDescription":  sarifMessage(fmt.Sprintf("%.900s", summary+" "+strings.ReplaceAll(firstParagraph, "\n", " "))),
		"help":             sarifMessage(advice),
	}
}

// sarifMessage keeps text from being read as one of SARIF's embedded links, [text](target),
// or as a placeholder, {0}.
func sarifMessage(text string) object {
	if strings.Contains(text, "](") {
		text = strings.NewReplacer(`\`, `\\`, "[", `\[`, "]", `\]`).Replace(text)
	}
	return object{"text": strings.NewReplacer("{", "{{", "}", "}}").Replace(text)}
}

func sarifLocation(at diag.Location) object {
	return object{"physicalLocation": object{
		"artifactLocation": object{"uri": (&url.URL{Path: fromWorkspace(at.Path)}).String()},
		"region":           object{"startLine": max(at.Line, 1), "startColumn": max(at.Column, 1)},
	}}
}
