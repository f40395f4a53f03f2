package config

// Beside returns the folder in which this release's hooks keep their events while
// the home is in a later release's format.
func (h Home) Beside() string { return h.Dir + "-format1" }
