#pragma once

// Frozen: what describe() said of the campaign that wrote version2_records.hpp.
namespace testing {

inline constexpr const char* version2_at_snapshot = R"(
record 20 classes 3 spot checks 0 0 refit needed 0
item 0 status 0 audit 0 leases 0 votes 0 1 1
  shown 0 choices
  prior 0 0 0.625 1 0.375
  posterior 0 0 0.208333333333 1 0.791666666667
item 1 status 0 audit 0 leases 0 votes 0 2 1 1 1 1 2 1 0.5 2 2 0.5
  shown none choices
  shown 2 choices 0 1
  shown none choices 0 1 2
  shown none choices 0 1 2
  prior 0 1 0.5 2 0.5
  posterior 0.000333333333321 1 0.499833333333 2 0.499833333333
item 2 status 0 audit 0 leases 0 votes
  prior 1
  posterior 1
annotator 0 expertise 0 points 10 votes 2
  practice 0 30 30 1
  session 1 item 2 choices 1 0 answered 0 0 examples 0 0 101 1
annotator 1 expertise 0 points 0 votes 1
  session 1 item 2 choices 1 0 answered 0 0 examples 0 0 101 1
annotator 2 expertise 0 points 0 votes 1
  session 1 item 2 choices 2 0 answered 0 0 examples 200 2 0 0
quiz answer 0 0 weight 30 named 0 choices
)";

inline constexpr const char* version2_at_end = R"(
record 23 classes 3 spot checks 0 0 refit needed 1
item 0 status 0 audit 0 leases 0 votes 0 1 1
  shown 0 choices
  prior 0 0 0.625 1 0.375
  posterior 0 0 0.208333333333 1 0.791666666667
item 1 status 0 audit 0 leases 0 votes 0 2 1 1 2 1 2 1 0.5 2 2 0.5
  shown 2 choices
  shown none choices
  shown none choices 0 1 2
  shown none choices 0 1 2
  prior 0 1 0.5 2 0.5
  posterior 0.000333222259247 1 0.49983338887 2 0.49983338887
item 2 status 0 audit 0 leases 0 votes 2 0 1
  shown 0 choices 0 1
  prior 1
  posterior 0.666666666667 0 0.333333333333
annotator 0 expertise 0 points 10 votes 2
  practice 0 30 30 1
  session 1 item 2 choices 1 0 answered 0 0 examples 0 0 101 1
annotator 1 expertise 0 points 0 votes 1
  session 1 item 2 choices 1 0 answered 0 0 examples 0 0 101 1
annotator 2 expertise 0 points 0 votes 2
  session 1 item 2 choices 2 0 answered 0 0 examples 200 2 0 0
quiz answer 0 0 weight 30 named 0 choices
)";

}  // namespace testing
