// Package explore finds the bugs that show only when a provider runs against its server.
//
// It applies a directory of resources. Then it takes each resource in turn, and creates it
// again and again with one attribute changed. After each apply it plans once more, and an
// honest provider then has nothing to do. Whatever goes wrong is repeated, cut down to its
// smallest config, and given a fix. All that it makes, it destroys.
//
// It knows nothing of any provider. What it assumes about an attribute comes from the
// schema, from the config and from the attribute's name.
//
// Each layer embeds the one before it. A run holds the config's resources, and a subject is
// one of them. A janitor destroys what a stage has played, an investigator confirms what went
// wrong, and an explorer feeds them from a backlog of what a guesser has thought of.
package explore
