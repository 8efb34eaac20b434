-- Out: the time by which this shard's timers go. A plain TIME could reach another node of a cluster. Bound: one number.
return now
