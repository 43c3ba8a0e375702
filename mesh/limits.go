package mesh

import "time"

// Sizes.
const (
	// maxPeers is how many other peers are known at once, departed ones included.
	// When it is reached the longest gone is forgotten, or else newcomers are ignored.
	maxPeers = 512
	// maxLinksPerPeer is how many connections to one peer can be opening, open or
	// closing. Further offers are ignored.
	maxLinksPerPeer = 6
	// maxUnread is how many of one peer's datagrams wait for Poll. When it is
	// reached the older half is dropped.
	maxUnread = 512
	// maxUnreadChanges is how many Joined and Left events wait for Poll. Beyond it,
	// a peer that comes and goes unseen is never reported.
	maxUnreadChanges = 2 * maxPeers
	// maxRiders is how many bytes of gossip wait for a message to ride on, for each
	// peer. Further packets are dropped.
	maxRiders = 1000
	// maxUnsentSignals is how many signals wait for the server's socket. Further
	// ones are dropped, and their attempts are made again.
	maxUnsentSignals = 1024
	// maxCredit is how many bytes of overestimated Overhead are set against later
	// Upkeep. It covers datagrams that are counted but not yet at the socket.
	maxCredit = 2500
)

// Relaying for others. What is over a limit is dropped.
const (
	// defaultRelayLimit, in kbit/s, gives one sender, with its senderRelayShare,
	// nearly eight links at a session's default budget.
	defaultRelayLimit = 4000
	senderRelayShare  = 0.5
	// A burst is relayBurst of the rate, and at least minRelayBurst bytes, which is
	// any one message.
	relayBurst    = 250 * time.Millisecond
	minRelayBurst = 1500
)

// The health of a path.
const (
	tickInterval = 25 * time.Millisecond
	// beatInterval is the longest pause on a path in use. It is longer than a
	// resting session's, so that a session pays for no extra messages.
	beatInterval, sparseBeatInterval = 150 * time.Millisecond, 350 * time.Millisecond
	// probeInterval is the pause between messages on a path that has gone quiet.
	probeInterval = 300 * time.Millisecond
	// When a beat is outageSlack late, SCTP no longer retransmits what is sent.
	outageSlack = 100 * time.Millisecond
	// A relay is looked for when a beat is seekSlack late, and used after quietAfter of silence.
	seekSlack  = 250 * time.Millisecond
	quietAfter = 600 * time.Millisecond
	// muteAfter of silence, datagrams are dropped rather than left to pile up in SCTP.
	muteAfter = 1500 * time.Millisecond
	// relaysAtOnce are asked in each round of looking for a relay. The rounds slow
	// down to slowSeekInterval for a peer that has left.
	relaysAtOnce     = 2
	slowSeekInterval = time.Second
	// forgetRelayAfter is how long an unused path through a third peer is kept.
	forgetRelayAfter = 5 * time.Second
	// maxReplayAge is how much older than the newest a relayed message may be.
	maxReplayAge = 2 * time.Second
)

// Membership.
const (
	// A member leaves when memberlist has it dead and it has been silent for
	// deadAfter, or in any case when it has been silent for lostAfter.
	deadAfter = 3 * time.Second
	lostAfter = 5500 * time.Millisecond
	// A silent link, and then its peer, is given up after patience. Without a
	// server they could not be got back, so they are kept for longer.
	patience              = time.Minute
	patienceWithoutServer = 10 * time.Minute
	// A gap of stallGap between ticks means that this process was not running.
	// The others then get stallGrace to be heard.
	stallGap   = 1500 * time.Millisecond
	stallGrace = time.Second
)

// Sparse rooms.
const (
	// A newcomer that finds largeRoom others dials only a few sponsors at first.
	largeRoom, sponsors = 16, 2
	// askAgainAfter is the pause between requests for a link.
	askAgainAfter = time.Second
	// hangUpAfter is how long a link outlasts the last wish for it.
	hangUpAfter = 500 * time.Millisecond
)

// Making links.
const (
	firstDialTimeout = 8 * time.Second
	firstLinkTimeout = 20 * time.Second
	// restartTimeout is how long Join waits for a server that is shutting down to
	// be replaced. One drains for 10 s by default.
	restartTimeout = 20 * time.Second
	// A link that has no path directTimeout after its answer is tried again with
	// TURN. One that holds spare allocations is replaced trimAfter it opens.
	directTimeout = 1500 * time.Millisecond
	trimAfter     = time.Second
	// rebuildAfter of silence, a new link is tried beside the old one.
	rebuildAfter = 2 * time.Second
	// An offer waits answerTimeout for its answer, and then the link has
	// openTimeout to open. Each failure in a row adds retryStep to the pause
	// before the next offer and to its wait, up to maxRetryPause.
	answerTimeout = 2500 * time.Millisecond
	openTimeout   = 8 * time.Second
	retryStep     = 500 * time.Millisecond
	maxRetryPause = 4 * time.Second
	// replaceTimeout takes their place while the old link works.
	replaceTimeout = 15 * time.Second
	// retireAfter is how long a replaced link still receives.
	retireAfter = 2 * time.Second
	// drainTimeout bounds Close's wait for the links to drain. It then says goodbye
	// several times, far enough apart to be in different packets.
	drainTimeout    = 400 * time.Millisecond
	goodbyes        = 5
	goodbyeInterval = 15 * time.Millisecond

	// The pause before redialling the server doubles from minRedialPause to
	// maxRedialPause, and is then shortened at random by up to half.
	minRedialPause = 200 * time.Millisecond
	maxRedialPause = 2 * time.Second
	// refusedPause is the pause after a refusal that only others can lift.
	refusedPause = 10 * time.Second
	// redialTimeout bounds a redial. Every fourth gets firstDialTimeout instead, in
	// case the network is slow rather than down.
	redialTimeout = 2500 * time.Millisecond
)
