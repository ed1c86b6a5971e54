package refund

type State int

const (
	Open State = iota
	Held
	Paid
)

var reviewers = []string{"finance"}

const Reason = "unrelated"

type Note struct{ Reason string }
