import type { Importance as Shares } from "../data";
import { Card, useFirst } from "./parts";

export function Importance({ importance }: { importance?: Shares }) {
  const [shown, more] = useFirst(importance?.importance ?? [], 10, "parameter");
  return (
    <Card
      id="importance"
      title="Parameter importance"
      caption={importance?.summary ?? "Estimating…"}
    >
      <dl class="bars">
        {shown.map(({ parameter, importance: share }) => (
          <div key={parameter}>
            <dt title={parameter}>{parameter}</dt>
            <dd>
              <i style={{ width: `${100 * share}%` }} />
            </dd>
            <dd>{Math.round(100 * share)}%</dd>
          </div>
        ))}
      </dl>
      {more}
    </Card>
  );
}
