/* A model numbers the safeguards that it can go without. The search is told one of those numbers
 * when it starts, or 0 for none, so a model is compiled only once. */
byte fault;

inline choose_fault() {
  c_code { now.fault = getenv("FAULT") ? atoi(getenv("FAULT")) : 0; }
}
