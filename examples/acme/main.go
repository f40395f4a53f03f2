// Command acme is hookledger with one of each kind of custom part. It has all of
// hookledger's commands.
package main

import "github.com/hookledger/hookledger/cmd/app"

func main() {
	app.Main(
		app.WithAdapters(acme),
		app.WithSinks(app.Scheme{Name: "folder", Open: openFolder}),
		app.WithProjectors(failures{}),
		app.WithModel(commandModel("acme-model")),
		app.WithEmbedder(topics{}),
	)
}
