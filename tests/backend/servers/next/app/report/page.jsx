export default function Report({ totals }) {
  return <p>{totals.count}</p>; // report
}
