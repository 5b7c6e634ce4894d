package names

import "nbcheck/internal/python"

// errorHandling works out once what a statement does about the errors in it, since every name there asks.
func (u *unit) errorHandling(statement *python.Node, judge func() traits) traits {
	all, known := u.handling[statement]
	if !known {
		if u.handling == nil {
			u.handling = map[*python.Node]traits{}
		}
		all = judge()
		u.handling[statement] = all
	}
	return all
}

// errorHandlingOfTry tells the first statement of a try from the others, which are all alike to its handlers.
func (u *unit) errorHandlingOfTry(try, statement *python.Node) traits {
	key := try
	if statement == try.First.First {
		key = try.First
	}
	return u.errorHandling(key, func() traits { return u.handlers(try, statement) })
}

// handlers says what a try does about an error in one of its statements.
func (u *unit) handlers(try, statement *python.Node) traits {
	var all traits
	for handler := try.First.Next; handler != nil && handler.Kind == python.Handler; handler = handler.Next {
		caught := swallowed | optional | mayMisfit
		if handler.First.Kind != python.Block {
			caught = u.catches(handler.First)
		}
		if !expectsFailure(handler, statement) {
			caught &^= swallowed
		}
		all |= caught
	}
	return all
}

// expectsFailure tells a handler of every exception that tries a statement out from one that guards
// a stretch of work, where it would hide a NameError that nobody meant.
func expectsFailure(handler, statement *python.Node) bool {
	body, first := handler.Last(), statement.Parent.First == statement
	named := handler.First != body && handler.First.Next != body
	switch {
	case body.Last().Kind == python.Raise:
		return false
	case body.First.Kind == python.Pass:
		return true
	}
	return first && statement.Child(python.Block) == nil && (!named || statement.Next == nil)
}

// managers knows contextlib's suppress, pytest's raises and unittest's assertRaises.
func (u *unit) managers(with *python.Node) traits {
	var all traits
	for item := with.First; item.Kind == python.WithItem; item = item.Next {
		if call := item.First; call.Kind == python.Call {
			switch callee(u.Module, call) {
			case "suppress", "raises", "assertRaises", "assertRaisesRegex":
				all |= u.catches(call) | conditional
			}
		}
	}
	return all
}

// catches says what it means to catch an exception type, or those that a tuple or call lists.
func (u *unit) catches(types *python.Node) traits {
	var all traits
	if types.Kind == python.Tuple || types.Kind == python.Call {
		for item := range types.Children() {
			all |= u.catches(item)
		}
	}
	switch u.LastWord(types) {
	case "NameError", "UnboundLocalError":
		return handled
	case "Exception", "BaseException":
		return swallowed | optional | mayMisfit
	case "ImportError", "ModuleNotFoundError", "AttributeError":
		return optional
	case "TypeError":
		return mayMisfit
	}
	return all
}
