package python

import (
	"math/rand/v2"
	"slices"
	"strings"
	"sync"

	"nbcheck/internal/lazy"
)

// grammar is a little looser than Python's, and has few names, so that its programs meet the
// compiler's rules on placement and scope. <rule> is replaced by one of the alternatives, which ¦
// separates; the first one ends the recursion. » and « indent and dedent the lines that follow.
var grammar = map[string]string{
	"program": `<stmt>¦<stmt><stmt>¦def f(<params>):<suite>¦async def f():<suite>¦for a in b:<suite>¦<simple>\n¦<expr>\n¦match a:»\n<cases>«`,
	"name":    `a¦a¦b¦b¦c¦d¦__p¦_¦match¦type¦case¦lazy`,
	"suite":   ` pass\n¦ <simple>\n¦»\n<stmt>«¦»\n<stmt>«¦»\n<stmt><stmt>«`,
	"stmt": `<simple>\n¦<simple>\n¦<simple>\n¦<simple>; <simple>\n¦if <named>:<suite><else>¦if a:<suite>elif <named>:<suite>¦while <named>:<suite><else>¦` +
		`<async>for <targets> in <exprs>:<suite><else>¦<async>with <items>:<suite>¦<async>with (<items>):<suite>¦with (<items>,):<suite>¦` +
		`try:<suite><handler><else>¦try:<suite><handler><handler>finally:<suite>¦try:<suite>finally:<suite>¦match <exprs>:»\n<cases>«¦` +
		`<decorator><async>def <name><generic>(<params>)<returns>:<suite>¦<decorator>class <name><generic>(<args>):<suite>¦class C:<suite>`,
	"simple": `pass¦<exprs>¦<targets> = <value>¦<targets> = <targets> = <value>¦<target> += <value>¦<target>: <expr>¦<target>: <expr> = <value>¦` +
		`del <targets>¦return¦return <exprs>¦raise <expr> from <expr>¦break¦continue¦global <name>¦nonlocal <name>¦assert <expr>, <expr>¦<yield>¦` +
		`<lazy>import <name>.b¦import a.b as <name>, c¦<lazy>from . import (<name>, b as <name>,)¦<lazy>from ...a import *¦<lazy>from __future__ import annotations¦type <name><generic> = <expr>`,
	"async":      `¦¦¦async `,
	"lazy":       `¦¦lazy `,
	"else":       `¦¦else:<suite>`,
	"decorator":  `¦¦¦@<named>\n`,
	"returns":    `¦¦ -> <expr>`,
	"handler":    `except:<suite>¦except <expr>:<suite>¦except <expr> as <name>:<suite>¦except* <expr>:<suite>¦except <exprs>:<suite>`,
	"items":      `<expr>¦<expr> as <target>¦<items>, <items>¦<named>¦<star>`,
	"generic":    `¦¦¦[<typeparams>]`,
	"typeparams": `<name>¦<name>: <expr>¦<name> = <expr>¦*<name>¦**<name>¦*<name> = <star>¦<typeparams>, <typeparams>`,
	"params":     `¦<param>¦<param>, <params>¦<param>, <params>`,
	"param":      `<name>¦<name>¦<name>=<expr>¦<name>: <expr>¦*¦/¦*<name>¦**<name>¦*<name>: <star>`,
	"args":       `¦<arg>¦<arg>¦<arg>, <args>¦<named> <clauses>¦<star> <clauses>`,
	"arg":        `<named>¦<named>¦<name>=<expr>¦*<expr>¦**<expr>`,
	"targets":    `<target>¦<target>¦<target>,¦<target>, <targets>`,
	"target":     `<name>¦<name>¦<name>¦<name>¦<atom>.a¦<atom>[<index>]¦(<targets>)¦[<targets>]¦*<target>¦()`,
	"value":      `<exprs>¦<exprs>¦<exprs>¦<yield>`,
	"yield":      `yield¦yield <exprs>¦yield from <expr>`,
	"exprs":      `<expr>¦<expr>¦<expr>¦<star>,¦<star>, <exprs>`,
	"star":       `<expr>¦<expr>¦*<expr>`,
	"named":      `<expr>¦<expr>¦<expr>¦<name> := <expr>`,
	"expr": `<atom>¦<atom>¦<atom>¦<atom>¦<atom>¦<atom>¦<atom>¦<expr> <operator> <expr>¦<unary><expr>¦<expr> if <expr> else <expr>¦lambda <params>: <expr>¦` +
		`<atom>(<args>)¦<atom>[<index>]¦await <atom>`,
	"operator": `+¦**¦@¦|¦//¦and¦or¦==¦not in¦is not¦in`,
	"unary":    `-¦~¦not `,
	"index":    `<named>¦<star>¦:¦<expr>:<expr>¦::<expr>¦<index>, <index>`,
	"atom": `<name>¦<name>¦<name>¦<name>¦<name>¦<name>¦<name>¦<name>¦<literal>¦<literal>¦(<named>)¦(<value>)¦[<exprs>]¦{<exprs>}¦{<expr>: <expr>, **<expr>}¦` +
		`[<named> <clauses>]¦[<star> <clauses>]¦{<star> <clauses>}¦{**<expr> <clauses>}¦(<star> <clauses>)¦{<expr>: <expr> <clauses>}¦f"{<value>}"¦t'{<expr>=!r:{<expr>}}'¦<atom>.a`,
	"clauses":  `for <name> in <name>¦<async>for <targets> in <expr>¦<clauses> if <expr>¦<clauses> <clauses>`,
	"literal":  `1¦1.0¦0¦-0.0¦2j¦-1+2j¦+1¦+1-2j¦0x1¦'s'¦"s"¦b's'¦r's'¦'s' 't'¦'st'¦None¦True¦False¦...`,
	"cases":    `case <patterns>:<suite>¦case <patterns> if <named>:<suite>¦case <patterns>:<suite><cases>`,
	"patterns": `<pattern>¦<pattern>¦<pattern>,¦*<name>, <patterns>¦<pattern>, <patterns>`,
	"pattern": `<literal>¦<name>¦<name>.a¦<pattern> | <pattern>¦<pattern> as <name>¦(<patterns>)¦[<patterns>]¦C(<patterns>)¦C(<name>=<pattern>, <name>=<pattern>)¦` +
		`{<literal>: <pattern>, <literal>: <pattern>}¦{a.b: <pattern>, **<name>}`,

	"scoped": `def f(<v>):<body>¦def f():<body>¦class C:<body>¦<line>`,
	"v":      `a¦b¦c¦__p`,
	"body":   ` <v> = <use>\n¦»\n<line>«¦»\n<line><line>«¦»\n<line><line><line>«`,
	"line": `<use>\n¦<v> = <use>\n¦<v> = <use>\n¦<v> += <use>\n¦<v>: <use>\n¦(<v>): <use> = 1\n¦del <v>\n¦global <v>\n¦nonlocal <v>\n¦import <v>\n¦` +
		`def <v><tp>(<v>=<use>) -> <use>:<body>¦def f():<body>¦def f():<body>¦class <v><tp>(<use>):<body>¦class D:<body>¦type <v><tp> = <use>\n¦` +
		`try: pass\nexcept <use> as <v>:<body>¦match <use>:»\ncase [<v>, *<v>]:<body>«¦for <v> in <use>:<body>`,
	"tp": `¦¦[<v>]¦[<v>: <use>]¦[T = <use>]`,
	"use": `<v>¦<v>¦<v>¦<v>¦<v>¦(<use>, <use>)¦(lambda <v>: <use>)¦(lambda d=<use>: <use>)¦(<v> := <use>)¦[<use> for <v> in <use>]¦` +
		`(<use> for d in <use> for <v> in <use> if <use>)¦{<use>: <use> for <v>[<use>] in d}¦f"{<use>}"`,
}

var alternatives = sync.OnceValue(func() map[string][]string {
	split := map[string][]string{}
	for rule, text := range grammar {
		split[rule] = strings.Split(strings.ReplaceAll(text, `\n`, "\n"), "¦")
	}
	return split
})

// derive writes a random program from a rule of the grammar.
func derive(random *rand.Rand, start string) string {
	var marked strings.Builder
	budget := 5 + random.IntN(40)
	var expand func(rule string)
	expand = func(rule string) {
		choices := alternatives()[rule]
		text := choices[0]
		budget--
		if budget > 0 || rule == "name" || rule == "v" {
			text = choices[random.IntN(len(choices))]
		}
		for {
			before, rest, found := strings.Cut(text, "<")
			marked.WriteString(before)
			if !found {
				return
			}
			rule, text, _ = strings.Cut(rest, ">")
			expand(rule)
		}
	}
	expand(start)
	return indented(marked.String())
}

func indented(marked string) string {
	var code strings.Builder
	depth, atStart := 0, true
	for _, r := range marked {
		switch r {
		case '»':
			depth++
		case '«':
			depth--
		default:
			if atStart {
				code.WriteString(strings.Repeat("  ", depth))
			}
			code.WriteRune(r)
			atStart = r == '\n'
		}
	}
	return code.String()
}

var roughToken = lazy.Regexp(`\w+|\s+|.`)

// mutate drops, repeats, swaps or adds one token.
func mutate(random *rand.Rand, source string) string {
	const strays = `( ) [ ] { } , : ; = . * ** ! \ ' " # @ -> := __debug__ as in if else for not is async await lambda yield from 1 a`
	tokens := roughToken().FindAllString(source, -1)
	i, j := random.IntN(len(tokens)), random.IntN(len(tokens))
	stray := pick(random, append(strings.Fields(strays), "\n", "\t", "\\\n", "\f"))
	switch random.IntN(5) {
	case 0:
		tokens[i] = ""
	case 1:
		tokens = slices.Insert(tokens, i, tokens[j])
	case 2:
		tokens[i], tokens[j] = tokens[j], tokens[i]
	case 3:
		tokens[i] = stray
	default:
		tokens[i] += " " + stray
	}
	return strings.Join(tokens, "")
}

func pick(random *rand.Rand, choices []string) string { return choices[random.IntN(len(choices))] }

// scramble joins the pieces of numbers, of string literals or of indentation at random.
func scramble(random *rand.Rand) string {
	some := func(most int, pieces string) string {
		var text string
		for range 1 + random.IntN(most) {
			text += pick(random, strings.Split(pieces, "¦"))
		}
		return text
	}
	switch random.IntN(4) {
	case 0:
		return some(6, "0¦0¦1¦9¦_¦.¦e¦E¦j¦x¦o¦b¦f¦-¦if a else ¦or ¦in ¦and¦ ¦é")
	case 1:
		return "if a:\n" + some(9, " ¦  ¦\t¦        ¦\f¦\n¦\r\n¦\r¦\\\n¦#\n¦ a\n¦ a\n¦if a:\n¦(¦)")
	}
	quote := some(1, `'¦"¦'''¦"""`)
	return some(1, "¦r¦b¦f¦f¦f¦F¦t¦rf¦Rb¦u¦ur") + quote +
		some(7, `{¦}¦{a¦{a¦{a:¦{a}¦{{¦}}¦!r¦!¦=¦:¦ ¦\¦\\¦'¦"¦#¦\N{EN DASH}¦\N ¦\x4¦\u00e¦1¦é¦lambda¦(¦)¦`+"\n") + quote
}
