package dream

// The Worker is all that the program does with a model: the guard that
// every call goes through, extraction from turns, and the model's pass of a dream.
//
// Its files are in data/model/, so that deleting state/ neither lifts the daily
// cap nor sends anything again. They hold keys, ids and counts, and no content.
//
// Nothing is retried within a sync. What fails is left for a later one, which
// the guard lets through after a pause that grows: that is the one retry layer.
