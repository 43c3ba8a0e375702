package netsim

import (
	"sync"
	"testing"
)

func TestImpairDelaysBothDirections(t *testing.T) {
	n, a, b := two(1, Conditions{})
	impaired := Impair(a, 1, n.Now)
	impaired.Set(Conditions{Delay: 50 * ms})
	impaired.Send(b.Self(), []byte("out"))
	b.Send(a.Self(), []byte("in"))
	n.Advance(49 * ms)
	expect(t, impaired, "")
	n.Advance(4 * ms)
	expect(t, b, "")
	if events := drain(impaired); len(events) != 1 || events[0].Waited != 3*ms {
		t.Errorf("the events are %v", events)
	}
	n.Advance(0)
	expect(t, b, "a:out")

	impaired.Send(b.Self(), []byte("bye"))
	impaired.Close()
	n.Advance(0)
	expect(t, b, "a:bye -a")
}

func TestImpairCutsBothDirections(t *testing.T) {
	n, a, b := two(1, Conditions{})
	impaired := Impair(a, 1, n.Now)
	for _, step := range []struct {
		cut      bool
		atA, atB string
	}{{true, "", ""}, {false, "b:x", "a:x"}} {
		impaired.SetCut(step.cut)
		impaired.Send(b.Self(), []byte("x"))
		b.Send(a.Self(), []byte("x"))
		n.Advance(ms)
		expect(t, impaired, step.atA)
		expect(t, b, step.atB)
	}
}

func TestImpairSettingsMayChangeFromAnotherGoroutine(t *testing.T) {
	n, a, b := two(1, Conditions{})
	impaired := Impair(a, 1, n.Now)
	var slider sync.WaitGroup
	slider.Go(func() {
		for i := range 1001 {
			impaired.Set(Conditions{Loss: float64(i) / 1000})
			impaired.SetCut(i%2 == 0)
		}
	})
	for range 1000 {
		impaired.Send(b.Self(), nil)
	}
	slider.Wait()
	if impaired.Conditions().Loss != 1 || !impaired.IsCut() {
		t.Error("the last settings do not stand")
	}
}
