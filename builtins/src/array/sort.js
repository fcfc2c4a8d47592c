// A stable merge sort. `list` and `scratch` are packed arrays that the program cannot reach, and `scratch` is half as
// long as `list`. A comparator that contradicts itself gives some permutation, and never reads out of bounds.

function MergeSort(list, scratch, start, end, compare) {
  if (end - start <= 24) return %InsertionSort(list, start, end, compare);
  const middle = start + ((end - start) >> 1);
  %MergeSort(list, scratch, start, middle, compare);
  %MergeSort(list, scratch, middle, end, compare);
  // This makes sorted input take linear time.
  if (!(+compare(list[middle], list[middle - 1]) < 0)) return;

  const count = middle - start;
  for (let k = 0; k < count; k++) scratch[k] = list[start + k];
  let left = 0;
  let right = middle;
  let next = start;
  while (left < count && right < end) {
    const first = scratch[left];
    const second = list[right];
    if (+compare(second, first) < 0) {
      list[next++] = second;
      right++;
    } else {
      list[next++] = first;
      left++;
    }
  }
  while (left < count) list[next++] = scratch[left++];
}

// Finds the run with which two or more elements begin, and inserts the rest by binary search.
function InsertionSort(list, start, end, compare) {
  const descending = +compare(list[start + 1], list[start]) < 0;
  let sorted = start + 2;
  while (sorted < end && +compare(list[sorted], list[sorted - 1]) < 0 === descending) sorted++;
  for (let low = start, high = sorted - 1; descending && low < high; low++, high--) {
    const value = list[low];
    list[low] = list[high];
    list[high] = value;
  }
  for (; sorted < end; sorted++) {
    const value = list[sorted];
    let low = start;
    let high = sorted;
    while (low < high) {
      const middle = low + ((high - low) >> 1);
      if (+compare(value, list[middle]) < 0) high = middle;
      else low = middle + 1;
    }
    for (let k = sorted; k > low; k--) list[k] = list[k - 1];
    list[low] = value;
  }
}
