package authority_test

import (
	"testing"
	"time"

	"github.com/baton/baton/authority"
)

func TestARestingPileStaysUntilItSleeps(t *testing.T) {
	const never = time.Hour
	for name, c := range map[string]struct {
		crate authority.Object
		goes  bool
	}{
		"asleep":                       {authority.Object{RestAge: time.Second, PushAge: 200 * time.Millisecond}, true},
		"awake":                        {authority.Object{RestAge: time.Second, PushAge: never, Piled: true}, false},
		"awake for good":               {authority.Object{RestAge: time.Minute, PushAge: never, Piled: true}, true},
		"awake for good, under a foot": {authority.Object{RestAge: time.Minute, Piled: true}, false},
	} {
		c.crate.Claim, c.crate.ClaimAge = authority.Claim{Rank: authority.Touched, Owner: 1}, time.Minute
		if goes := (authority.Owner{HostsAge: time.Minute}).HandsOver(c.crate); goes != c.goes {
			t.Errorf("%s: HandsOver is %v", name, goes)
		}
	}
}
