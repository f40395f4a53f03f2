package http

// ReceiptMediaType tells a receipt from whatever another receiver may answer.
const ReceiptMediaType = "application/vnd.hookledger.receipt.v1+json"

// Excluded is the outcome of an event that the gateway's config keeps out. The
// other outcomes are those of package sinks.
const Excluded = "excluded"

// A Receipt has one result for each line of a batch that is not blank, in order.
type Receipt struct {
	Results []ReceiptResult `json:"results"`
}

// A ReceiptResult says what became of one line.
type ReceiptResult struct {
	Outcome string `json:"outcome"`
	Reason  string `json:"reason,omitempty"` // why it was refused
}
