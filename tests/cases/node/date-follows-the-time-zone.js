// A date's cached parts, and the cached offsets, last only as long as the time zone does.
const date = new Date(Date.UTC(2021, 2, 14, 7));
const hours = (time) => new Date(time).getHours();
function total() {
  let sum = 0;
  for (let k = 0; k < 50000; k++) sum += date.getHours();
  return sum / 50000;
}
for (const zone of ['UTC', 'America/New_York', 'Asia/Tokyo']) {
  process.env.TZ = zone;
  console.log(total(), hours(+date - 1), new Date(2021, 2, 14, 2, 30).toISOString(), new Date(2021, 10, 7, 1, 30).toISOString());
}
