package config

import "errors"

// Parse returns the settings that a text would give as the home's config.
func (h Home) Parse(text string) (*Config, error) {
	c := Default()
	_, err := decode(h.ConfigPath(), []byte(text), c)
	if err != nil {
		return nil, err
	}
	return c, errors.Join(c.prepareRecording(), c.checkServices())
}
