package python

type tokenKind uint8

const (
	tEnd        tokenKind = iota
	tError                // where the lexer gave up
	tUnfinished           // where code with an open bracket stops on purpose
	tNewline
	tIndent
	tDedent
	tEscape
	tCellMagic
	tFieldsEnd  // closes an f-string or t-string
	tFormatSpec // the colon that ends a field's expression
	tRightParen
	tRightBracket
	tRightBrace
	tComma
	tColon
	tSemicolon
	// What cannot continue an expression runs up to here.
	tDot
	tAssign
	tAugAssign
	tWalrus
	tArrow
	tBang
	tCompare
	tAnd
	tAs
	tAssert
	tAsync
	tBreak
	tClass
	tContinue
	tDef
	tDel
	tElif
	tElse
	tExcept
	tFinally
	tFor
	tFrom
	tGlobal
	tIf
	tImport
	tIn
	tIs
	tNonlocal
	tOr
	tPass
	tRaise
	tReturn
	tTry
	tWhile
	tWith
	tYield

	// Binary operators run from here to tMinus.
	tOperator
	tSlash
	tAt
	tPipe
	tDoubleStar
	// What can start an expression runs from here to the end.
	tStar
	tPlus
	tMinus
	tTilde
	tNot
	tLambda
	tAwait
	tLeftParen
	tLeftBracket
	tLeftBrace
	tName
	tNumber
	tSingleton // None, True or False
	tEllipsis
	// String literals run from here to the end.
	tString
	tBytes
	tFormatStart
	tTemplateStart
)

func (k tokenKind) isBinary() bool         { return tOperator <= k && k <= tMinus }
func (k tokenKind) startsExpression() bool { return k >= tStar }
func (k tokenKind) isWholeAtom() bool      { return tName <= k && k <= tString }
func (k tokenKind) endsExpression() bool   { return k < tDot || k == tAssign }
func (k tokenKind) isString() bool         { return k >= tString }

type token struct {
	kind       tokenKind
	flags      Flags // of the node that it becomes
	start, end int32
}

// wordKind tells keywords from names. Soft keywords are names.
func wordKind(word string) tokenKind {
	switch word {
	case "False", "None", "True":
		return tSingleton
	case "and":
		return tAnd
	case "as":
		return tAs
	case "assert":
		return tAssert
	case "async":
		return tAsync
	case "await":
		return tAwait
	case "break":
		return tBreak
	case "class":
		return tClass
	case "continue":
		return tContinue
	case "def":
		return tDef
	case "del":
		return tDel
	case "elif":
		return tElif
	case "else":
		return tElse
	case "except":
		return tExcept
	case "finally":
		return tFinally
	case "for":
		return tFor
	case "from":
		return tFrom
	case "global":
		return tGlobal
	case "if":
		return tIf
	case "import":
		return tImport
	case "in":
		return tIn
	case "is":
		return tIs
	case "lambda":
		return tLambda
	case "nonlocal":
		return tNonlocal
	case "not":
		return tNot
	case "or":
		return tOr
	case "pass":
		return tPass
	case "raise":
		return tRaise
	case "return":
		return tReturn
	case "try":
		return tTry
	case "while":
		return tWhile
	case "with":
		return tWith
	case "yield":
		return tYield
	}
	return tName
}
