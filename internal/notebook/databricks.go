package notebook

import (
	"slices"
	"strings"

	"nbcheck/internal/diag"
	"nbcheck/internal/lazy"
	"nbcheck/internal/source"
)

// This file reads Databricks' notebooks, which it saves as scripts or as .ipynb files.

const (
	databricksHeader   = "# Databricks notebook source"
	databricksMetadata = "application/vnd.databricks.v1+notebook"
)

var (
	databricksGlobals = strings.Fields("spark sc sqlContext dbutils display displayHTML getArgument sql table udf _sqldf")
	needsCluster      = lazy.Regexp(`\b(spark|pyspark|sc|sqlContext|dbutils|dlt|databricks|dbfs|displayHTML|getArgument|_sqldf)\b|(^|[^\w.])(sql|table|udf)\(|@udf|/Volumes/|/Workspace/`)
	commentLine       = lazy.Regexp(`(?m)^[ \t]*#.*`)

	// With one % sign, these take the whole cell.
	databricksLanguages = map[string]Language{"%sql": SQL, "%scala": "scala", "%r": R, "%sh": "%sh", "%fs": "%fs", "%run": "%run"}
)

func isDatabricks(content string) bool {
	return strings.HasPrefix(strings.TrimPrefix(content, source.ByteOrderMark), databricksHeader)
}

func (r *reader) enterDatabricks() {
	r.databricks = true
	r.Settings.Globals = slices.Concat(r.Settings.Globals, databricksGlobals)
}

// readDatabricks reads a script whose cells lie between `# COMMAND` lines.
func (r *reader) readDatabricks(text *source.Text) bool {
	r.Format, r.Language, r.Executed = Databricks, Python, true
	r.enterDatabricks()
	marks := cellMarks(text.Value, 0, func(line string) bool { return strings.HasPrefix(line, "# COMMAND ----------") })
	if len(marks) > maxCells {
		r.refuseCellCount()
		return true
	}
	mark := 0
	for i, end := range append(marks, len(text.Value)) {
		span := trimmed(text.Value, diag.Span{Start: min(nextLine(text.Value, mark), end), End: end})
		code := copyLines(&source.Builder{}, text, span, databricksMargin).Text()
		code.Cell = i + 1
		r.addCell(newBlock(Block{Code: code, Start: code, Language: Python, Cell: i + 1, IPython: true}))
		mark = end
	}
	return true
}

// databricksMargin is the length of what Databricks adds to a line. A title is all its own.
func databricksMargin(line string) int {
	if strings.HasPrefix(line, "# DBTITLE ") {
		return len(line)
	}
	if rest, isMagic := strings.CutPrefix(line, "# MAGIC"); isMagic {
		return len(line) - len(strings.TrimPrefix(rest, " "))
	}
	return 0
}

// readDatabricksCell gives a cell the language of its magic, and reports whether it is code.
func (r *reader) readDatabricksCell(block *Block) bool {
	code := block.Code
	start := len(code.Value) - len(skipSpace(code.Value))
	magic := code.Value[start : start+strings.IndexAny(code.Value[start:]+" ", " \t\n")]
	rest := code.Slice(len(code.Value)-len(skipSpace(code.Value[start+len(magic):])), len(code.Value))
	rest.Cell = block.Cell
	switch language := databricksLanguages[magic]; {
	case magic == "%md" || magic == "%md-sandbox":
		r.Prose = append(r.Prose, rest)
		return false
	case magic == "%skip":
		block.Markers.Skip, block.Markers.SkipReason = true, "marked %skip"
	case magic == "%python" || magic == "%py":
		block.Code, block.Language = rest, Python
	case magic == "%run":
		r.unseen = "after Databricks' %run"
		fallthrough
	case language != "":
		block.Language = language
	}
	if block.Language != r.Language || needsCluster().MatchString(commentLine().ReplaceAllString(code.Value, "")) {
		r.unverifiable = "it needs a Databricks cluster"
	}
	return true
}
