//go:build slow

package web_test

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"github.com/hookledger/hookledger/internal/testenv"
)

// chromium is the one process that all tests share. It ends with the last of them.
var chromium struct {
	sync.Mutex
	path  string
	users int
	ctx   context.Context
	stop  func()
}

// withChromium makes a test parallel, and returns a machine whose pages it can browse.
func withChromium(t *testing.T) *testenv.Machine {
	t.Helper()
	path := findChromium(t)
	chromium.Lock()
	chromium.path = path
	chromium.users++
	chromium.Unlock()
	t.Cleanup(func() {
		chromium.Lock()
		defer chromium.Unlock()
		chromium.users--
		if chromium.users == 0 && chromium.ctx != nil {
			chromium.stop()
			chromium.ctx = nil
		}
	})
	t.Parallel()
	return testenv.New(t)
}

func findChromium(t *testing.T) string {
	t.Helper()
	testenv.Bin(t) // which skips under -short
	for _, name := range []string{"chromium", "chromium-browser", "google-chrome"} {
		if path, err := exec.LookPath(name); err == nil {
			return path
		}
	}
	if os.Getenv("CI") != "" {
		t.Fatal("there is no chromium on the PATH, and CI must not skip this test")
	}
	t.Skip("there is no chromium on the PATH; install it to run this test")
	return ""
}

// runningChromium starts it, unless another test has.
func runningChromium() (context.Context, error) {
	chromium.Lock()
	defer chromium.Unlock()
	if chromium.ctx != nil {
		return chromium.ctx, nil
	}
	home, err := os.MkdirTemp("", "chromium-home")
	if err != nil {
		return nil, err
	}
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(chromium.path), chromedp.DisableGPU, chromedp.WindowSize(1200, 700),
		chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true), chromedp.Flag("no-sandbox", os.Geteuid() == 0),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"), chromedp.WSURLReadTimeout(time.Minute),
		// Without a GPU an animation costs much, and so do the pages that make up each window's own address bar.
		chromedp.Flag("force-prefers-reduced-motion", true),
		chromedp.Flag("disable-features", "Translate,WebUIOmniboxPopup,WebUIOmniboxAimPopup,InitialWebUI,SpareRendererForSitePerProcess"),
		chromedp.Env("HOME="+home))
	ctx, closeBrowser := chromedp.NewExecAllocator(context.Background(), options...)
	ctx, closeTab := chromedp.NewContext(ctx)
	chromium.ctx, chromium.stop = ctx, func() {
		_ = chromedp.Cancel(ctx) // lets it finish with its folders
		closeTab()
		closeBrowser()
		_ = os.RemoveAll(home)
	}
	return ctx, chromedp.Do(ctx)
}

// A browser is a window of headless Chromium. Any error on its console fails the test,
// and a violation of the policy is one.
type browser struct {
	*server
	ctx context.Context
}

func (s *server) browse() *browser {
	s.T.Helper()
	ctx, err := runningChromium()
	if err != nil {
		s.T.Fatal(err)
	}
	ctx, stop := context.WithTimeout(ctx, 5*time.Minute)
	ctx, closeTab := chromedp.NewContext(ctx)
	b, ended := &browser{s, ctx}, make(chan struct{})
	console := chromedp.Console(ctx)
	go func() {
		defer close(ended)
		for message, err := range console {
			if err != nil {
				return
			} else if message.Type == chromedp.ConsoleError || message.Type == chromedp.ConsoleException || message.Type == chromedp.ConsoleWarning {
				s.T.Errorf("the console says: %.300s", message.Text)
			}
		}
	}()
	s.T.Cleanup(func() {
		closeTab()
		stop()
		<-ended
	})
	b.open("/?token=" + s.token)
	return b
}

func (b *browser) do(steps ...chromedp.Action[chromedp.Void]) {
	b.T.Helper()
	if err := chromedp.Do(b.ctx, steps...); err != nil {
		b.T.Fatal(err)
	}
}

func (b *browser) open(path string) { b.T.Helper(); b.do(chromedp.Navigate(b.base + path)) }

func (b *browser) press(keys string) { b.T.Helper(); b.do(chromedp.KeyEvent(keys)) }

func (b *browser) click(selector string) {
	b.T.Helper()
	b.await(fmt.Sprintf("document.querySelector(%q)?.checkVisibility()", selector))
	// chromedp's own Click loses track of a page that Back has restored.
	var x, y float64
	spot := b.value(fmt.Sprintf(`(e => {
		e.scrollIntoView({block: "nearest"});
		const box = e.getClientRects()[0];
		return box.x + box.width / 2 + " " + (box.y + box.height / 2);
	})(document.querySelector(%q))`, selector))
	if _, err := fmt.Sscan(spot, &x, &y); err != nil {
		b.T.Fatal(err)
	}
	b.do(chromedp.MouseClickXY(x, y))
}

func (b *browser) value(expression string) string {
	b.T.Helper()
	text, err := chromedp.Run(b.ctx, chromedp.Evaluate[string]("String("+expression+")"))
	if err != nil {
		b.T.Fatal(err)
	}
	return text
}

// await waits until a condition holds on a loaded page, across any navigation.
func (b *browser) await(condition string) {
	b.T.Helper()
	for began := time.Now(); time.Since(began) < time.Minute; time.Sleep(20*time.Millisecond + time.Since(began)/8) {
		if ok, _ := chromedp.Run(b.ctx, chromedp.Evaluate[bool](`document.readyState === "complete" && Boolean(`+condition+`)`)); ok {
			return
		}
	}
	b.T.Fatalf("never true: %s\nat %s\n%.2000s", condition, b.value("location"), b.value("document.body.innerText"))
}

func (b *browser) see(text string) {
	b.T.Helper()
	b.await(fmt.Sprintf("document.body.innerText.includes(%q)", text))
}

// choose gives a menu or a date a value, as a pointer would.
func (b *browser) choose(selector, value string) {
	b.T.Helper()
	b.await(fmt.Sprintf("document.querySelector(%q)", selector))
	b.value(fmt.Sprintf(`(e => (e.value = %q, e.dispatchEvent(new Event("change", {bubbles: true}))))(document.querySelector(%q))`, value, selector))
}

// shows waits until the elements that a selector picks have just these texts.
func (b *browser) shows(selector string, texts ...string) {
	b.T.Helper()
	b.await(fmt.Sprintf(`[...document.querySelectorAll(%q)].map(e => e.innerText.trim()).join("|") === %q`, selector, strings.Join(texts, "|")))
}

// inSight waits until a text is where the reader can see it without scrolling anything.
func (b *browser) inSight(selector, text string) {
	b.T.Helper()
	b.await(fmt.Sprintf(`[...document.querySelectorAll(%q)].some(e => {
		const text = %q, nodes = document.createTreeWalker(e, NodeFilter.SHOW_TEXT);
		while (nodes.nextNode()) {
			const node = nodes.currentNode, at = node.data.lastIndexOf(text), range = new Range();
			if (at < 0) continue;
			range.setStart(node, at + text.length - 1);
			range.setEnd(node, at + text.length);
			const box = range.getBoundingClientRect();
			if (document.elementFromPoint(box.x + box.width / 2, box.y + box.height / 2) === node.parentNode) return true;
		}
	})`, selector, text))
}
