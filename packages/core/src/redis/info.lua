-- INFO from whichever server holds this shard, which a plain command cannot ask of a cluster.
-- Bound: one INFO.
return call("INFO", args.section)
