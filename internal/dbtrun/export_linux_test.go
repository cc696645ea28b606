package dbtrun

// LandlockVersion tells the tests which guards this kernel has.
var LandlockVersion = landlockVersion
