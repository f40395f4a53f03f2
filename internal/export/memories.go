package export

import (
	"cmp"
	"slices"
	"strings"

	"github.com/yuin/goldmark/ast"

	"github.com/hookledger/hookledger/internal/textio"
	"github.com/hookledger/hookledger/internal/textx"
	"github.com/hookledger/hookledger/projector/memory"
	"github.com/hookledger/hookledger/projector/memory/statement"
)

const memoriesHeading = "## Project memory"

// Memories returns the texts of memories as a Markdown list under a heading.
func Memories(texts []string) string {
	list := memoriesHeading + "\n\n"
	for _, item := range sortedItems(texts) {
		list += "- " + item + "\n"
	}
	return list
}

// sortedItems returns texts as list items. In alphabetical order, two people's
// additions seldom meet on one line.
func sortedItems(texts []string) (items []string) {
	for _, text := range texts {
		items = append(items, listItem(text))
	}
	slices.SortFunc(items, func(a, b string) int { return cmp.Compare(itemKey(a), itemKey(b)) })
	return items
}

// listItem returns a text as Markdown. Agents read the source, so it is escaped
// only if it would be more than text and code spans.
func listItem(text string) string {
	text = textx.Printable(text)
	paragraphs, hasMarkup := 0, false
	eachNode([]byte(text), func(n ast.Node) {
		switch n.Kind() {
		case ast.KindParagraph:
			paragraphs++
		case ast.KindDocument, ast.KindText, ast.KindCodeSpan:
		default:
			hasMarkup = true
		}
	})
	if paragraphs == 1 && !hasMarkup {
		return text
	}
	return paragraph(textx.EscapeMarkdown(text))
}

// itemKey disregards what a memory's id does: letter case and closing punctuation.
func itemKey(item string) string { return strings.TrimRight(strings.ToLower(item), " .!。！") }

// A MemoryUpdate is what [UpdateMemories] has made of a file.
type MemoryUpdate struct {
	Content        string
	Added, Removed []string
	// Others counts the section's items that are not from this home, and Repeated the
	// memories that were not added because the file says the same.
	Others, Repeated int
	// Conflicts are the items from elsewhere that an added memory may contradict.
	Conflicts []string
	// Own has a hash of each item in the section that is from this home, for the next update.
	Own []string
}

// UpdateMemories brings the marked section of a Markdown file up to date, and keeps
// every byte outside it. A team shares the section, so an item is removed only if it
// is from this home: the home still knows it, or own, the last update's Own, has it.
func UpdateMemories(content string, sharing memory.Sharing, own []string) (*MemoryUpdate, error) {
	file, err := textio.ParseFile(content)
	if err != nil {
		return nil, err
	}
	place, err := ensureSection(file)
	if err != nil {
		return nil, err
	}
	m := &sectionMerge{file: file, comparer: statement.Comparer{}, missing: sortedItems(sharing.Shared), ours: map[string]bool{}}
	for _, hash := range own {
		m.ours[hash] = true
	}
	for _, text := range slices.Concat(sharing.Shared, sharing.Withdrawn) {
		m.ours[itemHash(listItem(text))] = true
	}
	for i, line := range file.Lines {
		isOutside := i < place.begin || i > place.end
		if isOutside && !place.inCode[i] {
			m.noteSaid(line.Text)
		}
	}
	for i := place.begin + 1; i < place.end; {
		item, length := "", 1
		if !place.inCode[i] {
			item, length = m.itemAt(file.Lines[i:place.end])
		}
		m.keepOrRemove(item, file.Lines[i:i+length])
		i += length
	}
	for _, item := range m.missing {
		m.add(item)
	}
	m.Content = content
	if len(m.Added)+len(m.Removed) > 0 {
		file.Lines = slices.Replace(file.Lines, place.begin+1, place.end, m.lines...)
		m.Content = file.String()
	}
	return &m.MemoryUpdate, nil
}

func itemHash(item string) string { return memory.IDOf(itemKey(item)) }

// itemOf returns what follows the bullet of a list item, or "". A formatter may have changed the bullet.
func itemOf(line string) string {
	bullet, item, _ := strings.Cut(line, " ")
	if bullet != "-" && bullet != "*" && bullet != "+" {
		return ""
	}
	return strings.TrimSpace(item)
}

// A sectionMerge merges one home's memories into a section.
type sectionMerge struct {
	MemoryUpdate
	file     *textio.File
	comparer statement.Comparer
	ours     map[string]bool   // the hashes of the items that are or were from this home
	lines    []textio.FileLine // of the section
	missing  []string          // the items that the section lacks
	others   []string          // its items from elsewhere
	said     []string          // the lines and sentences of the file that are not from this home
}

// itemAt returns the item that some lines start with, or "", and how many lines it has. A formatter
// may have wrapped it. What someone has written below one of this home's items is no part of it.
func (m *sectionMerge) itemAt(lines []textio.FileLine) (item string, length int) {
	item, length = itemOf(lines[0].Text), 1
	for item != "" && !m.ours[itemHash(item)] && length < len(lines) {
		next := lines[length].Text
		words := strings.TrimSpace(next)
		continues := strings.HasPrefix(next, " ") && words != "" && itemOf(words) == ""
		if !continues {
			break
		}
		item, length = item+" "+words, length+1
	}
	return item, length
}

func (m *sectionMerge) keepOrRemove(item string, lines []textio.FileLine) {
	key := itemKey(item)
	at, isShared := slices.BinarySearchFunc(m.missing, key, func(other, key string) int { return cmp.Compare(itemKey(other), key) })
	switch {
	case item == "":
	case isShared:
		m.missing = slices.Delete(m.missing, at, at+1)
		m.Own = append(m.Own, itemHash(item))
	case m.ours[itemHash(item)]:
		m.Removed = append(m.Removed, item)
		return
	default:
		m.Others++
		m.others = append(m.others, item)
		m.noteSaid(item)
	}
	m.lines = append(m.lines, lines...)
}

func (m *sectionMerge) noteSaid(line string) {
	line = strings.TrimSpace(line)
	line = cmp.Or(itemOf(line), line)
	if line == "" {
		return
	}
	m.said = append(m.said, line)
	if strings.Contains(line, ". ") {
		m.said = append(m.said, strings.Split(line, ". ")...)
	}
}

// add puts an item in its alphabetical place, unless the file says the same.
func (m *sectionMerge) add(item string) {
	saysSame := func(said string) bool { return m.comparer.Compare(said, item) == statement.Same }
	if slices.ContainsFunc(m.said, saysSame) {
		m.Repeated++
		return
	}
	for _, other := range m.others {
		mayConflict := m.comparer.Compare(other, item) != statement.Unrelated
		if mayConflict && !slices.Contains(m.Conflicts, other) {
			m.Conflicts = append(m.Conflicts, other)
		}
	}
	m.lines = slices.Insert(m.lines, m.placeFor(itemKey(item)), m.file.NewLine("- "+item))
	m.Added, m.Own = append(m.Added, item), append(m.Own, itemHash(item))
}

// placeFor returns the index of the first item that sorts after a key, or else of the list's end.
func (m *sectionMerge) placeFor(key string) int {
	end, hasItems := len(m.lines), false
	for i, line := range m.lines {
		item := itemOf(line.Text)
		if item != "" && itemKey(item) > key {
			return i
		}
		hasItems = hasItems || item != ""
	}
	// A formatter puts a blank line before the end marker.
	for hasItems && m.lines[end-1].Text == "" {
		end--
	}
	return end
}
