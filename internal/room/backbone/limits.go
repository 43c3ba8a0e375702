package backbone

import "time"

// Links.
const (
	// fullMeshUpTo is the most peers in a room where everybody links to everybody.
	fullMeshUpTo = 16
	// judgedMeshUpTo is that number where peers judge each other, which they do best at first hand.
	judgedMeshUpTo = maxLinks + 1
	// maxLinks is the most that a peer chooses to have within linkMemory. Further
	// near peers are seen through the hubs. The last spareLinks are for the nearer ones.
	maxLinks, spareLinks = 31, 8
	linkMemory           = 5 * time.Second
	// maxNear is the most peers that a client streams to directly, and maxHubNear that a hub does.
	maxNear, maxHubNear = 15, 12
	// maxSought is the most links that are tried at once to peers that no hub reaches.
	// They take turns of seekTurn.
	maxSought, seekTurn = 8, 3 * time.Second
	// seekAfter is how long such a peer may be out of reach before that.
	seekAfter = 2 * time.Second
	// stalledAfter is how long the hubs may fail to bring an ack before a link is made instead.
	// There are at most maxBypasses such links at once, within maxLinks.
	stalledAfter, maxBypasses = 3 * time.Second, 4

	planEvery = 125 * time.Millisecond
)

// Hubs.
const (
	minHubs = 3
	// A hub takes up to maxClients. A peer whose upload carries fewer than minClients is never one.
	minClients, maxClients = 3, 7
	// A hub uploads ownUpload, and clientUpload for each client, in kbit/s, in a crowded room.
	ownUpload, clientUpload = 400, 85
	// A link is thin if it carries less than thinRate, in bit/s, or loses thinLoss more going out than coming in.
	thinRate, thinLoss = 64_000, 0.15
	// A hub with too many thin links for thinFor retires for weakFor.
	thinFor, weakFor = 3 * time.Second, 30 * time.Second
	// retireFor is how long a former hub goes on forwarding.
	retireFor = 2 * time.Second
	// A hub that does not answer within attachWithin, or falls silent, is passed over for shunFor.
	attachWithin, shunFor = 3 * time.Second, 4 * time.Second
	// moveAfter is how long another hub must be the right one before a client moves.
	moveAfter = 500 * time.Millisecond
)

// Forwarding.
const (
	// maxQueued is the bytes that wait to be forwarded over one link, or a second of a
	// slower one. Further frames are dropped. A peer adds none of its own beyond maxOwnQueued.
	maxQueued, maxOwnQueued = 32 << 10, 4 << 10
	// bundleEvery is the least time between bundles that are not full. It is longer between
	// hubs, since a client's word to everybody would cost its hub several on each such link.
	bundleEvery, fellowBundleEvery = 60 * time.Millisecond, 150 * time.Millisecond
)
