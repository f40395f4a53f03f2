package ahp

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/hookledger/hookledger/adapters"
	"github.com/hookledger/hookledger/internal/ahp/protocol"
	"github.com/hookledger/hookledger/internal/textio"
	"github.com/hookledger/hookledger/internal/textx"
)

// An attachment has the fields of every type that can be put to a model.
type attachment struct {
	Type                string `json:"type"`
	Label               string `json:"label"`
	ModelRepresentation string `json:"modelRepresentation"`
	Data                string `json:"data"`
	ContentType         string `json:"contentType"`
	URI                 string `json:"uri"`
	Selection           *struct {
		Range struct {
			Start, End struct{ Line int } // from 0
		} `json:"range"`
	} `json:"selection"`
}

// checkOrigin also gives a message with no origin the one that the protocol requires.
func checkOrigin(m *protocol.Message) error {
	m.Origin.Kind = cmp.Or(m.Origin.Kind, protocol.FromUser)
	if m.Origin.Kind != protocol.FromUser {
		return fmt.Errorf("a client's message must have the origin %q", protocol.FromUser)
	}
	return nil
}

// turnInput checks a client's message, and returns it in an agent's terms.
func turnInput(m *protocol.Message) (adapters.Turn, error) {
	err := checkOrigin(m)
	if err != nil {
		return adapters.Turn{}, err
	}
	if strings.TrimSpace(m.Text) == "" && len(m.Attachments) == 0 {
		return adapters.Turn{}, errors.New("the message is empty")
	}
	var content modelContent
	for i, raw := range m.Attachments {
		var a attachment
		err := json.Unmarshal(raw, &a)
		if err != nil {
			return adapters.Turn{}, fmt.Errorf("attachment %d: %s", i+1, describeMismatch(err))
		}
		if a.Type == "chat" || a.Type == "annotations" { // the model would get only the label
			return adapters.Turn{}, fmt.Errorf("attachment %d: this host cannot attach the type %q; paste its text", i+1, a.Type)
		}
		content.addAttachment(&a)
	}
	return adapters.Turn{Prompt: m.Text, Model: m.Model.ID, Attached: content.text, Images: content.images}, nil
}

// modelContent collects what a client gives in the two forms that a model takes.
type modelContent struct {
	text   string
	images []adapters.Image
}

// addAttachment names a file and does not read it, which the agent can do.
func (c *modelContent) addAttachment(a *attachment) {
	label := "Attached " + a.Label
	if a.Selection != nil {
		label += fmt.Sprintf(", lines %d to %d", a.Selection.Range.Start.Line+1, a.Selection.Range.End.Line+1)
	}
	if a.Data != "" {
		c.addData(label, a.ContentType, a.Data)
		return
	}
	c.addText(label, cmp.Or(a.ModelRepresentation, protocol.FilePath(a.URI)))
}

func (c *modelContent) addText(label, text string) {
	c.text = textx.Join("\n\n", c.text, textx.Join(":\n", label, text))
}

// addData takes base64.
func (c *modelContent) addData(label, mediaType, data string) {
	if strings.HasPrefix(mediaType, "image/") && mediaType != "image/svg+xml" {
		c.images = append(c.images, adapters.Image{Data: data, MediaType: mediaType})
		return
	}
	decoded, err := base64.StdEncoding.DecodeString(data)
	text := textio.Decode(decoded)
	if err != nil || !textx.IsText(text) {
		c.addText(label, fmt.Sprintf("(%s, which is neither text nor an image, and was left out)", cmp.Or(mediaType, "data")))
		return
	}
	c.addText(label, text)
}
